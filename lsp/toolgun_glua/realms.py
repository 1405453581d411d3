"""Sets of realms, as bit masks. Plain ints, because every expression carries one."""

from typing import Final, TypeAlias

Realms: TypeAlias = int

CLIENT: Final = 1
SERVER: Final = 2
MENU: Final = 4
SHARED: Final = CLIENT | SERVER
ALL: Final = SHARED | MENU

BY_NAME: Final = {"client": CLIENT, "server": SERVER, "menu": MENU}


def names(realms: Realms) -> list[str]:
    return [name for name, bit in BY_NAME.items() if realms & bit]


def describe(realms: Realms) -> str:
    """Name the realms in a sentence: "client", "client and menu", "client, server and menu"."""
    *first, last = names(realms) or ["no realm"]
    return f"{', '.join(first)} and {last}" if first else last
