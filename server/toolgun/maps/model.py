"""A map's entities, outputs and brushes, each with its place in the file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Final

from msgspec import Struct

from toolgun.maps import geometry
from toolgun.maps.blocks import Block, Document, Pair
from toolgun.maps.files import BadFile
from toolgun.maps.geometry import Plane, Point

ESCAPE: Final = "\x1b"
_PLANE: Final = re.compile(r'"plane"[ \t]*"([^"]*)"', re.IGNORECASE)
_MATERIAL: Final = re.compile(r'"material"[ \t]*"([^"]*)"', re.IGNORECASE)
_COMPILED_OUTPUT: Final = re.compile(r"\x1b|^[^,]*,[^,\d-][^,]*,.*,[\d.e+-]*,-?\d*$|^\D.*,,.*,-?1$")


class Output(Struct, gc=False):
    pair: Pair
    fields: list[str]
    """Target, input, parameter, delay and times to fire, if it is well formed."""

    @classmethod
    def of(cls, pair: Pair) -> Output:
        return cls(pair, pair.value.split(ESCAPE if ESCAPE in pair.value else ","))

    @property
    def event(self) -> str:
        return self.pair.key

    @property
    def target(self) -> str:
        return self.fields[0]

    @property
    def input(self) -> str:
        return self.field(1) or "Use"

    @property
    def parameter(self) -> str:
        return self.field(2)

    def field(self, number: int) -> str:
        return self.fields[number] if number < len(self.fields) else ""

    def span(self, number: int) -> tuple[int, int]:
        start = self.pair.value_start + sum(len(it) + 1 for it in self.fields[:number])
        start = min(start, self.pair.value_start + len(self.pair.value))
        return start, start + len(self.field(number))


class Side(Struct, gc=False):
    points: str
    material: str
    material_start: int
    displaced: bool


class Brush(Struct, gc=False):
    block: Block
    sides: list[Side]

    def planes(self) -> list[tuple[Side, Plane]]:
        return [(it, plane) for it in self.sides if (plane := geometry.plane(it.points))]

    def corners(self) -> list[Point]:
        planes = [plane for _, plane in self.planes()]
        return [corner for plane in planes for corner in geometry.face(plane, planes)]


class Entity:
    def __init__(self, document: Document, block: Block, *, hidden: bool, compiled: bool) -> None:
        self.document, self.start, self.hidden = document, block.start, hidden
        self.pairs = document.pairs(block)
        wires = [pair for it in block.named("connections") for pair in document.pairs(it)]
        if compiled:
            wires = [it for it in self.pairs if _COMPILED_OUTPUT.search(it.value)]
            starts = {it.start for it in wires}
            self.pairs = [it for it in self.pairs if it.start not in starts]
        self.outputs = [Output.of(pair) for pair in wires]
        self.keys = {pair.key.lower(): pair for pair in self.pairs}
        self.classname = self.get("classname").lower()
        self.name = self.get("targetname")
        self.id = self.get("id") or self.get("hammerid")
        self._block = block

    @cached_property
    def brushes(self) -> list[Brush]:
        return [_brush(self.document.text, it) for it, _ in _unwrapped(self._block, "solid")]

    def get(self, key: str) -> str:
        return pair.value if (pair := self.keys.get(key)) else ""

    @property
    def line(self) -> int:
        return self.document.line(self.start)

    @cached_property
    def box(self) -> tuple[Point, Point] | None:
        """Around its brushes."""
        return geometry.bounds(it for brush in self.brushes for it in brush.corners())

    @cached_property
    def position(self) -> Point | None:
        """Its origin or, for a brush entity, the centre of its brushes: how Hammer addresses it."""
        if self.classname == "worldspawn":
            return None
        if self.box:
            (ax, ay, az), (bx, by, bz) = self.box
            return (ax + bx) / 2, (ay + by) / 2, (az + bz) / 2
        return geometry.point(self.get("origin"))

    @property
    def label(self) -> str:
        number = f"#{self.id} " if self.id else ""
        return f"{number}{self.classname or '(no class)'}" + (f' "{self.name}"' * bool(self.name))


class Map:
    def __init__(self, path: Path, text: str, *, compiled: bool = False) -> None:
        """Raises BadFile."""
        self.path, self.compiled = path, compiled
        self.document = document = Document(path, text)
        self.packed: frozenset[str] = frozenset()
        """The files inside a compiled map."""
        root = document.parse()
        if compiled:
            blocks = [(it, False) for it in root.children]
        else:
            blocks = [*_unwrapped(root, "world"), *_unwrapped(root, "entity")]
        if not blocks:
            cause = "it has no `world` or `entity` block" if text.strip() else "it is empty"
            raise BadFile(path, f"This is not a Hammer map: {cause}.", 1)
        self.entities = [Entity(document, it, hidden=h, compiled=compiled) for it, h in blocks]
        self.world = next((it for it in self.entities if it.classname == "worldspawn"), None)
        info = {
            p.key.lower(): p.value for b in root.named("versioninfo") for p in document.pairs(b)
        }
        self.version = info.get("mapversion") or (
            self.world.get("mapversion") if self.world else ""
        )

    @cached_property
    def materials(self) -> dict[str, tuple[Side, int]]:
        """The first face that has each material, and how many have it."""
        sides = [side for brush in self.brushes() for side in brush.sides]
        names = [side.material.lower() for side in sides]
        first = dict(zip(reversed(names), reversed(sides), strict=True))
        return {name: (first[name], uses) for name, uses in Counter(names).most_common()}

    @cached_property
    def extent(self) -> tuple[Point, Point] | None:
        """Hammer gives each plane by three of its corners, so these need not be worked out."""
        world = self.world.get if self.world else str
        places = [world("world_mins"), world("world_maxs")]
        places += (it.get("origin") for it in self.entities)
        planes = " ".join(side.points for brush in self.brushes() for side in brush.sides)
        places += set(re.findall(r"\(([^)]*)\)", planes))
        return geometry.bounds(filter(None, map(geometry.point, places)))

    def brushes(self) -> Iterator[Brush]:
        return (brush for entity in self.entities for brush in entity.brushes)

    def owner_of_brush(self, number: str) -> tuple[Entity, Brush] | None:
        return self._brushes_by_id.get(number)

    @cached_property
    def _brushes_by_id(self) -> dict[str, tuple[Entity, Brush]]:
        return {
            pair.value: (entity, brush)
            for entity in self.entities
            for brush in entity.brushes
            for pair in self.document.pairs(brush.block)
            if pair.key == "id"
        }


def _unwrapped(parent: Block, name: str) -> Iterator[tuple[Block, bool]]:
    """The children of this name, and whether each is in a `hidden` block."""
    for child in parent.children:
        if child.name == name:
            yield child, False
        elif child.name == "hidden":
            yield from ((it, True) for it in child.named(name))


def _brush(text: str, block: Block) -> Brush:
    sides = []
    for side in block.children:
        if side.name == "side" and side.runs:
            start, end = side.runs[0][0], side.runs[-1][1]
            points, material = _PLANE.search(text, start, end), _MATERIAL.search(text, start, end)
            if points and material:
                displaced = bool(side.children) and any(side.named("dispinfo"))
                sides.append(Side(points[1], material[1], material.start(1), displaced))
    return Brush(block, sides)
