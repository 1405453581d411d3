"""Small layers for tests."""

from toolgun_glua.api.dump import Dumped, RealmDump
from toolgun_glua.api.model import Entry, Layer, Param, Signature
from toolgun_glua.realms import SHARED


def split(qualified):
    cut = max(qualified.rfind("."), qualified.rfind(":")) + 1
    return qualified[:cut], qualified[cut:]


def dump(realm, *functions, origins=None, values=(), **details):
    """A dump with these C functions, Lua functions (name to file) and numbers."""
    items = {name: Dumped("function") for name in functions}
    items |= {name: Dumped("function", origin) for name, origin in (origins or {}).items()}
    items |= {name: Dumped("number") for name in values}
    groups = {"": {}}
    for qualified, item in items.items():
        group, name = split(qualified)
        groups.setdefault(group, {})[name] = item
        if group.endswith("."):
            groups[""][group[:-1]] = Dumped("table")
    defaults = {
        "game": "/game",
        "build": "1",
        "gamemode": "sandbox",
        "standin": False,
        "taken": 1.0,
    }
    return RealmDump(realm=realm, groups=groups, **defaults | details)


def page(qualified, *params, realms=SHARED):
    signature = Signature(tuple(Param(name) for name in params))
    group, name = split(qualified)
    kind = "method" if group.endswith(":") else "function"
    return Entry(
        group, name, kind, "wiki", realms, (signature,), summary="Text.", address=qualified
    )


def wiki(*entries):
    return Layer.of(entries, complete=True)
