"""The shape of the engine's API, the same for every layer.

Entries are filed in groups, and a group's name is the prefix of its entries' names:

| Group | Holds |
| --- | --- |
| `""` | Globals: functions, constants, enum values, variables and the libraries themselves |
| `"hook."`, `"math.ease."`, `"TEXFILTER."` | Members of a library or an enum table |
| `"Entity:"`, `"DFrame:"` | Methods and fields of a class or panel |
| `"GM:"`, `"SANDBOX:"`, `"ENTITY:"`, `"WEAPON:"` | Hooks, under the wiki's names for their owners |
| `"Structures/Trace:"` | Fields of a structure |
| `EVENTS` | Game events |
| `TYPES` | Classes, panels, hook owners, `Structures/Trace` and `Enums/USE` |

Types are in the wiki's notation: `any`, `vararg`, `a|b`, `table<Player>`, `table{Trace}`,
`number{FCVAR}`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Final, Literal, TypeAlias

import msgspec

from toolgun_glua.realms import ALL, Realms

TYPES: Final = "type "
EVENTS: Final = "gameevent/"

Source: TypeAlias = Literal["built-in", "wiki", "live"]
Kind: TypeAlias = Literal[
    "function", "method", "hook", "value", "library", "class", "panel", "structure", "enum", "event"
]


class Param(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    name: str
    type: str = "any"
    optional: bool = False
    callback: Signature | None = None


class Signature(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One way to call a function. A method's `self` is not among the parameters."""

    params: tuple[Param, ...] = ()
    returns: tuple[str, ...] = ()


class Entry(
    msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False, cache_hash=True
):
    group: str
    name: str
    kind: Kind
    source: Source
    realms: Realms = ALL
    signatures: tuple[Signature, ...] = ()
    """One for each overload. Empty when they are not known."""
    type: str = ""
    """The type of a value, or the parent of a class, panel or hook owner."""
    summary: str = ""
    """One line of plain text."""
    deprecated: str | None = None
    """What to use instead; empty when the entry is deprecated and nothing is suggested."""
    address: str = ""
    """The wiki page that documents the entry."""

    @property
    def qualified(self) -> str:
        return self.name if self.group == TYPES else self.group + self.name


class Layer:
    """The entries of one source. Each group is decoded when it is first asked for."""

    def __init__(self, encoded: Mapping[str, bytes], *, complete: bool, views: bytes = b"") -> None:
        self.encoded = encoded
        self._views = views
        self.complete = complete
        """Whether a name that is missing here is evidence that it does not exist."""
        self._decoded: dict[str, dict[str, Entry]] = {}

    @classmethod
    def of(cls, entries: Iterable[Entry], *, complete: bool) -> Layer:
        groups: dict[str, dict[str, Entry]] = {}
        for entry in entries:
            groups.setdefault(entry.group, {})[entry.name] = entry
        encoded = {
            group: msgspec.msgpack.encode([members[name] for name in sorted(members)])
            for group, members in sorted(groups.items())
        }
        return cls(encoded, complete=complete)

    @cached_property
    def views(self) -> Mapping[str, int]:
        """How often each page was read. Kept out of the entries, as it changes with every sync."""
        return msgspec.msgpack.decode(self._views, type=dict[str, int]) if self._views else {}

    def members(self, group: str) -> Mapping[str, Entry]:
        if group not in self.encoded:
            return {}
        if group not in self._decoded:
            entries = msgspec.msgpack.decode(self.encoded[group], type=list[Entry])
            self._decoded[group] = {entry.name: entry for entry in entries}
        return self._decoded[group]
