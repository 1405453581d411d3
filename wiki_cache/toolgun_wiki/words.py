"""The words of names and of plain English, brought to one form so that they meet."""

import re
from typing import Final

_PARTS = re.compile(r"[23]D(?![a-z])|[23]d\b|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FILLER: Final = frozenset(
    re.findall(
        r"\w+",
        "a an the of to in on at for from by with into and or is are be been was it its d s t"
        " when this"
        " that these if how do does i you my your me we what which will would should as via using"
        " some someone something there their given specified gmod glua",
    )
)
_ABBREVIATIONS: Final = {
    "pos": "position",
    "ent": "entity",
    "ents": "entity",
    "entities": "entity",
    "ply": "player",
    "ang": "angle",
    "vec": "vector",
    "dir": "directory",
    "folder": "directory",
    "msg": "message",
    "num": "number",
    "str": "string",
    "phys": "physics",
    "obj": "object",
    "cmd": "command",
    "var": "variable",
    "anim": "animation",
    "rect": "rectangle",
    "poly": "polygon",
    "colour": "color",
    "armour": "armor",
    "cur": "current",
    "len": "length",
    "dist": "distance",
    "func": "function",
    "bool": "boolean",
    "int": "integer",
    "rand": "random",
    "scr": "screen",
    "cam": "camera",
    "nw": "network",
    "dmg": "damage",
    "children": "child",
}
# What people say, and what the API calls it.
_SYNONYMS: Final = {
    "make": "create",
    "new": "create",
    "spawn": "create",
    "delete": "remove",
    "destroy": "remove",
    "erase": "remove",
    "play": "emit",
    "change": "set",
    "find": "get",
    "list": "get",
    "every": "all",
    "say": "chat",
    "save": "write",
    "load": "read",
    "die": "death",
    "dead": "alive",
    "join": "connect initial",
    "leave": "disconnect",
    "hurt": "damage",
    "raycast": "trace",
    "ray": "trace",
    "teleport": "setpos",
    "location": "position",
    "move": "setpos",
    "rotate": "angle",
    "rotation": "angle",
    "delay": "timer",
    "wait": "timer",
    "show": "draw",
    "display": "draw",
    "render": "draw",
    "image": "texture material",
    "window": "frame",
    "gun": "weapon",
    "hp": "health",
    "name": "nick",
    "size": "length count",
    "length": "count",
    "prop": "entity",
    "width": "wide w",
    "height": "tall h",
    "network": "net",
    "download": "fetch",
    "near": "sphere",
    "nearby": "sphere",
    "radius": "sphere",
    "burn": "ignite",
    "shoot": "fire",
    "console": "con",
    "parse": "decode",
}


def _stem(word: str) -> str:
    word = _ABBREVIATIONS.get(word, word)
    if len(word) > 3 and word.endswith(("s", "ed", "ing")):
        word = re.sub(r"(?<=..)ies$", "y", word)
        word = re.sub(r"(?<![su])s$", "", word)
        word = _ABBREVIATIONS.get(word, word)
        base = re.sub(r"(?<!e)ed$|ing$", "", word)
        if base != word and len(base) > 2 and re.search("[aeiouy]", base):
            word = re.sub(r"(?<=..)([bgmnprt])\1$", r"\1", base)
    return word[:-1] if len(word) > 3 and word.endswith("e") else word


def terms(text: str, *, joined: bool = True) -> tuple[str, ...]:
    """`SetPos` gives set and position, and with `joined` also setpo, the stem of the whole."""
    found: list[str] = []
    for word in re.findall(r"[A-Za-z0-9]{1,60}", text):
        parts = [part.lower() for part in _PARTS.findall(word)]
        found += (_stem(part) for part in parts if part not in _FILLER)
        if joined and len(parts) > 1:
            found.append(_stem(word.lower()))
    return tuple(dict.fromkeys(found))


def synonyms(query: str) -> dict[str, tuple[str, ...]]:
    """Other terms for some of the query's terms."""
    asked = set(terms(query))
    return {_stem(word): terms(other) for word, other in _SYNONYMS.items() if _stem(word) in asked}
