"""Questions about the engine's types that every check asks, answered once for each API."""

import re
from functools import cached_property
from typing import Final

from toolgun_glua.api.model import EVENTS, TYPES, Entry
from toolgun_glua.api.view import Api
from toolgun_glua.link.spelling import Lexicon

STRUCTURE: Final = "Structures/"
PRIMITIVES: Final = frozenset(("nil", "boolean", "number", "string", "table", "function", "thread"))
_ANY: Final = frozenset(("any", "vararg", "userdata", "unknown", ""))


class Engine:
    def __init__(self, api: Api) -> None:
        self.api = api
        self._lineages: dict[str, tuple[str, ...]] = {}
        self._options: dict[str, tuple[str, ...]] = {}
        self._lexicons: dict[str, Lexicon] = {}

    def lexicon(self, group: str) -> Lexicon:
        if group not in self._lexicons:
            self._lexicons[group] = Lexicon(self.api.members(group))
        return self._lexicons[group]

    @cached_property
    def class_member_lexicon(self) -> Lexicon:
        return Lexicon(self.class_members)

    @cached_property
    def field_lexicon(self) -> Lexicon:
        return Lexicon(self.field_names)

    def lineage(self, name: str) -> tuple[str, ...]:
        """A type and its ancestors, nearest first."""
        if name not in self._lineages:
            parent = self.api.parent(name)
            self._lineages[name] = (name, *self.lineage(parent)) if parent else (name,)
        return self._lineages[name]

    def related(self, first: str, second: str) -> bool:
        """Whether a value of one type may be of the other: an `Entity` may be a `Player`."""
        return first in self.lineage(second) or second in self.lineage(first)

    def is_type(self, name: str) -> bool:
        return self.api.get(TYPES, name) is not None or f"{name}:" in self.api.groups()

    @cached_property
    def class_members(self) -> dict[str, list[Entry]]:
        """The methods, hooks and fields of all classes and panels, by name."""
        found: dict[str, list[Entry]] = {}
        for group in sorted(self.api.groups()):
            if group.endswith(":") and not group.startswith((STRUCTURE, EVENTS)):
                for name, entry in self.api.members(group).items():
                    found.setdefault(name, []).append(entry)
        return found

    @cached_property
    def library_members(self) -> frozenset[str]:
        """The names in all libraries."""
        groups = (it for it in self.api.groups() if it.endswith("."))
        return frozenset(name for group in groups for name in self.api.members(group))

    @cached_property
    def field_names(self) -> frozenset[str]:
        """The fields of all structures and game events."""
        groups = (it for it in self.api.groups() if it.startswith((STRUCTURE, EVENTS)))
        return frozenset(name for group in groups for name in self.api.members(group))

    def options(self, notation: str) -> tuple[str, ...]:
        """The alternatives of a type in the wiki's notation. `any` stands for all that is vague.

        Enums become `number` and structures get their page's name. Lists keep their form.
        """
        if notation not in self._options:
            parts = re.findall(r"(?:[^|<]|<[^>]*>+)+", notation) or [""]
            self._options[notation] = tuple(dict.fromkeys(self._plain(it.strip()) for it in parts))
        return self._options[notation]

    def _plain(self, name: str) -> str:
        base, _, detail = name.removesuffix("}").partition("{")
        if not detail or "<" in base:
            return "any" if name in _ANY else name
        if base == "table":
            return detail if detail == "Color" else STRUCTURE + detail
        return detail if base == "Panel" else base
