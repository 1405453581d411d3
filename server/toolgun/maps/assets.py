"""Check the materials, models, sounds, decals and skybox that a map uses."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Final

from toolgun.maps.blocks import Document
from toolgun.maps.content import Content
from toolgun.maps.fgd import Definitions
from toolgun.maps.findings import Findings, value_span
from toolgun.maps.instances import Assembly, Placed
from toolgun.maps.mounts import Mount
from toolgun_glua.assets import Kind, files_for
from toolgun_glua.rules.missing_asset import near_miss
from toolgun_glua.text import count

_MATERIAL_TYPES: Final = ("material", "sprite", "decal")
_MATERIAL_KEYS: Final = ("texture", "material", "ropematerial", "detailmaterial")
"""For classes that no FGD describes."""
_SKY_SIDES: Final = ("up", "dn", "lf", "rt", "ft", "bk")
_MAX_NAMED: Final = 15

Use = tuple[str, Document, tuple[int, int], list[str], int]
"""What it is, where it is named, the files of which it needs one, and how often."""


def check_assets(assembly: Assembly, definitions: Definitions, content: Content) -> Findings:
    found = Findings()
    first: dict[str, Use] = {}
    times: Counter[str] = Counter()
    for use in _uses(assembly, definitions):
        if files := use[3]:
            first.setdefault(files[0], use)
            times[files[0]] += use[4]
    borrowed: Counter[Mount] = Counter()
    for path, (what, document, span, files, _) in first.items():
        if not assembly.top.packed.isdisjoint(files):
            continue
        holders = [mount for file in files for mount in content.holders(file)]
        if not holders:
            folder, _, name = path.rpartition("/")
            near = near_miss(name, [*content.own_in(folder), *content.packed_in(folder)])
            message = f"The {what} `{path}` was not found in the searched paths"
            message += f" ({times[path]} uses)." if times[path] > 1 else "."
            advice = f" Did you mean `{near}`?" if near else ""
            found.add(document, span, "missing-asset", "warning", message + advice)
        elif not any(it.origin in ("game", "workspace") for it in holders):
            borrowed[holders[0]] += 1
    found.notes.append(
        f"Looked for {count(len(first), 'file')} in the workspace, in {content.game} and in "
        f"{count(len(content.archives), 'archive')}."
    )
    if not content.fingerprint:
        found.notes.append("The game's own VPKs are not there, so its files count as missing.")
    found.notes += (f"Not searched: {fault}" for fault in content.faults[:_MAX_NAMED])
    found.notes += (
        f"Players also need {os.fsdecode(mount.path)} ({mount.origin}) for {count(uses, 'file')}."
        for mount, uses in borrowed.most_common(_MAX_NAMED)
    )
    return found


def _uses(assembly: Assembly, definitions: Definitions) -> Iterator[Use]:
    for source in assembly.maps.values():
        for name, (side, faces) in source.materials.items():
            span = side.material_start, side.material_start + len(side.material)
            yield "material", source.document, span, files_for("material", name), faces
    for placed in assembly.placed:
        if placed.entity.classname != "worldspawn":
            yield from _entity_uses(placed, definitions)
    if (world := assembly.top.world) and (sky := world.keys.get("skyname")) and sky.value:
        for end in _SKY_SIDES:
            files = files_for("material", f"skybox/{sky.value}{end}")
            yield "skybox", world.document, value_span(sky), files, 1


def _entity_uses(placed: Placed, definitions: Definitions) -> Iterator[Use]:
    entity = placed.entity
    definition = definitions.classes.get(entity.classname)
    for key, pair in entity.keys.items():
        value = placed.scope.value(pair.value)
        ending = value[-4:].lower()
        member = definition.keys.get(key) if definition else None
        kind: Kind
        if ending == ".mdl":
            kind = "model"
        elif ending in (".wav", ".mp3", ".ogg"):
            kind = "sound"
        elif ending in (".vmt", ".spr") or (
            member.type in _MATERIAL_TYPES if member else not definition and key in _MATERIAL_KEYS
        ):
            kind = "material"
        else:
            continue
        # A key that the class does not have is left from another class, and nothing loads it.
        if "$" not in value[1:] and (member or not definition or key == "model"):
            what = "decal" if entity.classname == "infodecal" else kind
            yield what, entity.document, value_span(pair), files_for(kind, value), 1
