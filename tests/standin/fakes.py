"""Checks that the stand-in has no function where the game has none.

`python -m tests.standin.fakes` checks against the wiki at TOOLGUN_WIKI_URL.
"""

import sys
from collections.abc import Iterator

from tests.standin.control import StandinGame
from toolgun_glua.api.view import Api
from toolgun_glua.realms import BY_NAME, describe

LIST_FUNCTIONS = """
local found = {}
local function add(group, members)
    for name, value in pairs(members or {}) do
        if isfunction(value) and not name:find("^__") then
            found[#found + 1] = { group, name }
        end
    end
end
add("", _G)
for name, value in pairs(_G) do
    if istable(value) and value ~= _G and value ~= GAMEMODE and not IsColor(value) then
        add(name .. ".", value)
    end
end
for _, class in ipairs(CLASSES) do
    add(class .. ":", FindMetaTable(class))
end
return found
"""
CLASSES = ("Angle", "Color", "ConVar", "Entity", "File", "Player", "Vector", "Weapon")


def functions(game: StandinGame) -> Iterator[tuple[str, str, str]]:
    """The realm, group and name of each function that Lua can see."""
    classes = "{" + ", ".join(map(repr, CLASSES)) + "}"
    for realm in BY_NAME:
        for group, name in sorted(game.eval(realm, LIST_FUNCTIONS.replace("CLASSES", classes))):
            yield realm, group, name


def disagreements(game: StandinGame, api: Api) -> Iterator[str]:
    """A name that the API lacks counts only if the API is complete."""
    for realm, group, name in functions(game):
        entry = api.get(group, name)
        if entry is None and api.complete:
            yield f"{group}{name} is in the {realm} realm, but is not documented"
        elif entry and not entry.realms & BY_NAME[realm]:
            yield f"{group}{name} is in the {realm} realm, but belongs to {describe(entry.realms)}"


def main() -> int:
    from toolgun.wiki_access import open_wiki

    wiki = open_wiki()
    wiki.sync_now()
    with StandinGame(None, install=False) as game:
        found = list(disagreements(game, Api(wiki.layer())))
        print(*found, f"{len(found)} of {len(list(functions(game)))} functions disagree", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
