"""The path of a Lua file has capital letters, so Linux servers do not find it.

On Linux the game looks for an addon's files under lower-case names. The addon works on Windows, and
from the Workshop, which makes every name lower case, but not from the `addons` folder of a Linux
server. Gamemodes are not affected. Capitals in the argument of `include` do no harm; it is the name
on disk that counts.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolgun_glua.findings import Finding
from toolgun_glua.rules.rule import Rule

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check


def _check(check: Check) -> Iterator[Finding]:
    place, placement = check.source.place, check.source.placement
    name = next((it for it in place.virtual.split("/") if it != it.lower()), None)
    in_addon = place.root.lower().endswith("lua")
    if name and in_addon and (placement.known or placement.sent):
        kind = "file" if name == check.source.path.name else "folder"
        message = f"Linux servers will not find the {kind} `{name}`. Rename it to `{name.lower()}`."
        yield Finding(0, 0, RULE.name, "warning", message)


RULE = Rule(
    name="file-case",
    explanation=__doc__,
    bad='-- lua/autorun/MyAddon.lua\nprint("loaded")',
    good='-- lua/autorun/myaddon.lua\nprint("loaded")',
    on_file=_check,
)
