"""What a compile log means, and the path of a leak."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from msgspec import Struct

from toolgun.maps import geometry
from toolgun.maps.files import BadFile, opened, read_text
from toolgun.maps.geometry import Point, written
from toolgun.maps.model import Map
from toolgun_glua.text import decode

MAX_LOG: Final = 8 * 1024 * 1024
"""Logs are appended to, so only this much of the end is read."""
_MAX_PROBLEMS: Final = 30
_BANNER: Final = re.compile(r"^.{0,60} - (vbsp|vvis|vrad)\w*(?:\.exe)?\b", re.I | re.M)
_ELAPSED: Final = re.compile(r"(?:\d{1,9} (?:second|minute|hour)s?,? ){1,3}elapsed")
_LEAK: Final = (
    "The map leaks: its inside is open to the void, so it gets no visibility data and no bounced "
    "light. The entity named is often only a witness. `leak_trace` shows the way out."
)
# Whether it fails the compile, what the compilers print, and what it means. None stands for what
# is sometimes only a warning: it is the cause if the compiler stopped.
_KNOWN: Final = [
    (fails, re.compile(pattern, re.IGNORECASE), meaning)
    for fails, pattern, meaning in (
        (True, r"\*\*\*\* leaked|^Entity .* leaked!|MAP LEAKED", _LEAK),
        (
            True,
            r"Areaportal leak",
            "An areaportal must fill its opening and be the only way between two sealed areas.",
        ),
        (
            False,
            r"areaportal brush doesn't touch two areas",
            "The areaportal does not separate two sealed areas, and so does nothing.",
        ),
        (
            True,
            r"LoadPortals: couldn't read",
            "vbsp wrote no portal file, because the map leaks or vbsp failed. Fix that first.",
        ),
        (
            False,
            r"No vis information",
            "vvis did not run or failed, so light does not bounce. A leak causes this.",
        ),
        (
            False,
            r"Material not found",
            "These faces will show a checkerboard. `check_assets` finds where each is used.",
        ),
        (
            False,
            r"Error loading studio model",
            "The model is missing or cannot be a static prop, and is left out of the map.",
        ),
        (
            False,
            r"Error! To use model",
            "The model is not made for this kind of prop. Use prop_dynamic or prop_physics.",
        ),
        (
            True,
            r"Could not open instance file",
            "A func_instance names a file that is not beside the map or under maps/.",
        ),
        (False, r"Static prop .* outside the map", "The prop is in the void or inside a brush."),
        (False, r"microbrush", "The brush is too thin to matter. Delete it or make it larger."),
        (
            False,
            r"bounds out of range|no visible sides on brush",
            "The brush is invalid or outside the grid. Delete it and build it again.",
        ),
        (True, r"origin brushes not allowed in world", "Tie the brush to an entity, or delete it."),
        (
            True,
            r"displacement found on a\(n\)",
            "Only world brushes can have displacements. Move the brush to the world.",
        ),
        (
            None,
            r"MAX_MAP_|Too many|Too much|Exceeded max",
            "The map is over one of the compiler's limits. It needs less of what is named.",
        ),
        (
            None,
            r"^\W*(Error opening|Can't load|Can't create|Unable to find gameinfo)",
            "A file is missing or locked, or the step before this one failed.",
        ),
        (None, r"^\W*Error\b", "The compiler reported an error that toolgun does not know."),
    )
]
_ANY_KNOWN: Final = re.compile(
    "leak|areaportal|portals|vis info|not found|error|instance|outside|brush|bounds|displacement "
    "found|max|too m|can't|unable",
    re.IGNORECASE,
)


class Verdict(Struct, frozen=True):
    failed: bool
    leaked: bool
    lines: list[str]


def read_log(path: Path) -> str:
    """The last compile in a log."""
    with opened(path) as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - MAX_LOG))
        text = "\n".join(decode(file.read()).splitlines())
    banners = list(_BANNER.finditer(text))
    if not banners:
        raise BadFile(path, "This is not a compile log: no line names vbsp, vvis or vrad.", 1)
    starts = [it.start() for it in banners if it[1].lower() == "vbsp"] or [banners[0].start()]
    return text[starts[-1] :]


def explain(log: str, source: Map | None, *, stopped: bool | None = None) -> Verdict:
    """`stopped` is whether the compiler failed, when its exit code is known."""
    banners = list(_BANNER.finditer(log))
    ends = [*(it.start() for it in banners[1:]), len(log)]
    times = [_ELAPSED.search(log, it.end(), end) for it, end in zip(banners, ends, strict=False)]
    stopped = not all(times) if stopped is None else stopped
    problems: dict[tuple[bool, str], dict[str, None]] = {}
    for line in filter(_ANY_KNOWN.search, log.splitlines()):
        line = line.strip()[:300]
        if known := next((it for it in _KNOWN if it[1].search(line)), None):
            fails = stopped if known[0] is None else known[0]
            problems.setdefault((fails, known[2]), {})[line] = None
    leaked = (True, _LEAK) in problems
    failed = stopped or any(fails for fails, _ in problems)
    stages = [
        f"{banner[1].lower()}: {time[0] if time else 'did not finish'}"
        for banner, time in zip(banners, times, strict=True)
        if time or stopped
    ]
    lines = ["; ".join(stages)] * bool(stages)
    for (fails, meaning), printed in sorted(problems.items(), key=lambda it: not it[0][0]):
        lines.append(f"{'error' if fails else 'warning'}: {meaning}")
        lines += (f"    {it}{_place(it, source)}" for it in list(printed)[:_MAX_PROBLEMS])
        lines += [f"    and {len(printed) - _MAX_PROBLEMS} more"] * (len(printed) > _MAX_PROBLEMS)
    if failed and not any(fails for fails, _ in problems):
        lines += ["The log ends:", *(f"    {it[:300]}" for it in log.strip().splitlines()[-10:])]
    return Verdict(failed, leaked, lines)


def _place(line: str, source: Map | None) -> str:
    if source is None:
        return ""
    if (brush := re.match(r"Brush (\d+):", line)) and (found := source.owner_of_brush(brush[1])):
        return f"  [in {found[0].label}, line {source.document.line(found[1].block.start)}]"
    witness = re.match(r"Entity \S+ \(([^)]*)\) leaked", line)
    position = geometry.point(witness[1]) if witness else None
    return f"  [{label}]" if position and (label := _entity_at(source, position)) else ""


def _entity_at(source: Map, position: Point) -> str:
    origins = ((geometry.point(it.get("origin")), it) for it in source.entities)
    # vbsp lifts an origin by one unit, to get it off the floor.
    near = [
        (math.dist(at, position), it) for at, it in origins if at and math.dist(at, position) < 2
    ]
    entity = min(near, key=lambda it: it[0])[1] if near else None
    return f"{entity.label}, line {entity.line}" if entity else ""


def read_leak(path: Path) -> list[Point]:
    """From the void inward."""
    points = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if position := geometry.point(line):
            points.append(position)
        elif line.strip():
            raise BadFile(path, f"Expected three numbers, but found `{line[:60]}`.", number)
    if len(points) < 2:
        raise BadFile(path, "A leak's path has at least two points. This is cut short.", 1)
    return points


def describe_leak(points: list[Point], source: Map | None) -> Iterator[str]:
    witness = _entity_at(source, points[-1]) if source else ""
    start = f"({written(points[-1])})" + f", which is {witness}," * bool(witness)
    yield f"The leak runs from {start} out through"
    yield from (f"  ({written(it)})" for it in reversed(points[-100:-1]))
    yield (
        "Seal the gap where the path leaves the map, with a world brush: entities, func_detail, "
        "displacements and translucent faces do not seal. If the first point is itself outside, "
        "move that entity in."
    )
