"""What a workspace builds on that has not been read, and the signs that show it.

A sign is a folder that a framework loads, a base class, a base gamemode, a required module, or a
framework's global. The frameworks of `frameworks.json` are known by name. Any other base or module
that no file defines stands for a dependency of its own.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Final, Literal, NamedTuple, TypeAlias
from zlib import crc32

from toolgun_glua.frameworks import FRAMEWORKS, NATIVE_MODULES, Framework
from toolgun_glua.loading.source import Source
from toolgun_glua.summary import terms
from toolgun_glua.summary.build import body_of
from toolgun_glua.summary.model import SPELLS, TESTS, USES

Kind: TypeAlias = Literal["folder", "gamemode", "entity", "weapon", "module", "global", "string"]

_BY_GLOBAL: Final = {name: it for it in FRAMEWORKS.values() for name in it.signs}
_BY_STRING: Final = {name: it for it in FRAMEWORKS.values() for name in it.strings}
_BY_FOLDER: Final = {name: it for it in FRAMEWORKS.values() for name in it.folders}
_KEYS: Final = {
    **{USES + name: name for name in _BY_GLOBAL},
    **{TESTS + name: name for name in _BY_GLOBAL},
    **{SPELLS + name: name for name in _BY_STRING},
}
_PROVIDING: Final = {*_BY_GLOBAL, *(it.defines for it in FRAMEWORKS.values())}
_FOLDER: Final = re.compile(
    rf"/lua/({'|'.join(_BY_FOLDER)})/|/gamemodes/([^/]+)/(?:gamemode|entities)/"
)
_ADDON: Final = re.compile(r"(?i).*/addons/[^/]+")
_CLASS_KINDS: Final[dict[str, Kind]] = {"ENT": "entity", "SWEP": "weapon"}
_FILES: Final[dict[Kind, tuple[str, ...]]] = {
    "gamemode": ("gamemodes/{}/gamemode/init.lua",),
    "entity": tuple(f"lua/entities/{{}}{it}.lua" for it in ("", "/shared", "/init")),
    "weapon": tuple(f"lua/weapons/{{}}{it}.lua" for it in ("", "/shared", "/init")),
    "module": ("lua/includes/modules/{}.lua",),
}
_NEED: Final = "!unread "
_PLAIN_NAME: Final = re.compile(r"[\w\-]+")


class Sign(NamedTuple):
    kind: Kind
    name: str
    term: str = ""
    """What the file reads or writes at the place of the sign."""
    guarded: bool = False
    """Whether the code shows that it also runs without the dependency."""


class Dependency(NamedTuple):
    framework: Framework
    """For one that is not well known, this has no repository."""
    required: bool
    """False if the workspace only works with it where it is installed."""
    signs: tuple[tuple[Source, Sign], ...]

    def has_global(self, name: str) -> bool:
        replaced = (FRAMEWORKS[it] for it in self.framework.replaces)
        return any(it.has_global(name) for it in (self.framework, *replaced))


class Dependencies:
    """Rules ask through `Check.dependencies`, so that their findings follow its changes."""

    def __init__(
        self,
        unread: Sequence[Dependency] = (),
        *,
        is_noted: bool = False,
        has_libraries: bool = False,
    ) -> None:
        self.unread = unread
        self.has_libraries = has_libraries
        self.missing = [it for it in unread if it.required and not it.framework.stock]
        """Those that the user should add."""
        places = (it for one in self.missing for it in one.signs if it[0].reported)
        self.note = min(places, key=_clearest, default=None) if is_noted else None
        """Where the one note about them goes."""
        self._views: dict[str, Dependencies] = {}

    def seen_from(self, source: Source) -> "Dependencies":
        """On a server, what one addon lacks says nothing of the names in the others.

        Every addon runs beside the gamemode, so what the gamemode lacks counts for all.
        """
        if not source.key:
            # A snippet may be meant for any of them.
            return self
        addon = _addon_of(source)
        if addon not in self._views:
            self._views[addon] = Dependencies(self._of(addon), has_libraries=self.has_libraries)
        return self._views[addon]

    def _of(self, addon: str) -> list[Dependency]:
        found = {}
        for it, places in zip(self.unread, self._places_by_addon, strict=True):
            if own := [one for key in sorted({addon, ""}) for one in places.get(key, ())]:
                found[it.framework] = own
        anywhere = {it.framework: it.required for it in self.unread}
        required = {it for it, own in found.items() if anywhere[it] and _is_required(own)}
        _add_needs(found, required, lambda it: it in anywhere)
        return [
            Dependency(it, anywhere[it] and it in required, tuple(own)) for it, own in found.items()
        ]

    @cached_property
    def _places_by_addon(self) -> list[dict[str, list[tuple[Source, Sign]]]]:
        found: list[dict[str, list[tuple[Source, Sign]]]] = [{} for _ in self.unread]
        for places, dependency in zip(found, self.unread, strict=True):
            for place in dependency.signs:
                places.setdefault(_addon_of(place[0]), []).append(place)
        return found

    @property
    def answers(self) -> object:
        """Equal for two that give every file the same answers."""
        return self.unread, self.note, self.has_libraries

    def owner_of_global(self, name: str) -> Framework | None:
        """The unread framework that is known to have this global."""
        return next((it.framework for it in self.unread if it.has_global(name)), None)

    def signs_in(self, source: Source) -> list[tuple[Framework, Sign]]:
        """What ties this file to something unread, such as its folder or its base class."""
        return self._by_source.get(source, [])

    def overlaid_by(self, source: Source) -> Framework | None:
        """The unread gamemode of which this file replaces or extends a part, in its own folder."""
        signs = self.signs_in(source)
        return next(
            (it for it, sign in signs if it.name and sign == Sign("gamemode", sign.name)), None
        )

    def may_own_message(self, family: str) -> bool:
        """Whether net messages that start with this word may be those of an unread framework."""
        frameworks = (it.framework for it in self.unread)
        return any(family in (it.name, *map(str.lower, it.signs)) for it in frameworks)

    @cached_property
    def _by_source(self) -> dict[Source, list[tuple[Framework, Sign]]]:
        found: dict[Source, list[tuple[Framework, Sign]]] = {}
        for dependency in self.unread:
            for source, sign in dependency.signs:
                found.setdefault(source, []).append((dependency.framework, sign))
        return found

    def note_in(self, source: Source) -> Sign | None:
        return self.note[1] if self.note and self.note[0] is source else None

    def need_of(self, source: Source) -> str:
        """A key in a check's needs that changes whenever the file's unread dependencies do."""
        both = (*self.unread, *self.seen_from(source).unread)
        names = [(it.framework.title, it.required) for it in both]
        answers = names, self.note_in(source), [sign for _, sign in self.signs_in(source)]
        return f"{_NEED}{crc32(ascii((answers, self.has_libraries)).encode())}"

    def outdate(self, sources: Iterable[Source]) -> None:
        """Discard cached findings that were computed with different dependencies."""
        for source in sources:
            needs = source.checked.needs if source.checked else ""
            if (
                _NEED in needs or self.note_in(source)
            ) and f"{self.need_of(source)}\n" not in needs:
                source.checked = None


def _addon_of(source: Source) -> str:
    """The folder in a game's `addons` that holds the file, if any does."""
    match = _ADDON.match((source.place.root or str(source.path)).replace("\\", "/"))
    return match[0] if match else ""


def signs_of(source: Source) -> list[Sign]:
    """From this file alone. Whether anything defines what they name is decided later."""
    facts, signs = source.summary.facts, []
    if match := _FOLDER.search(source.path.as_posix().lower()):
        signs.append(Sign("folder", match[1]) if match[1] else Sign("gamemode", match[2]))
    for variable, table in source.place.identity.classes.items():
        for fact in facts.get(f"{table}.Base", ()) if variable in _CLASS_KINDS else ():
            if name := terms.literal(fact.term):
                signs.append(Sign(_CLASS_KINDS[variable], name.lower(), f"{table}.Base"))
    if USES + "DeriveGamemode" in facts:
        for call in body_of(source.summary).calls.get("DeriveGamemode", ()):
            if call.args and (name := terms.literal(call.args[0])):
                signs.append(Sign("gamemode", name.lower(), "DeriveGamemode"))
    for load in source.summary.loads:
        if load.how == "require" and load.pattern not in NATIVE_MODULES:
            signs.append(Sign("module", load.pattern.lower(), "require", not load.certain))
    for key in sorted(facts.keys() & _KEYS):
        name = _KEYS[key]
        if key.startswith(SPELLS):
            signs.append(Sign("string", name, guarded=True))
        elif key.startswith(USES):
            is_tested = any(not fact.owner for fact in facts.get(TESTS + name, ()))
            signs.append(Sign("global", name, name, is_tested))
    return [it for it in signs if it.kind == "folder" or _PLAIN_NAME.fullmatch(it.name)]


def provisions_of(source: Source) -> set[str]:
    """The keys of this file's facts that `Provided` may ask for."""
    return {it for it in source.summary.facts if it in _PROVIDING or it.endswith(terms.BASE)}


def framework_of(sign: Sign) -> Framework:
    name = sign.name
    if table := {"global": _BY_GLOBAL, "string": _BY_STRING, "folder": _BY_FOLDER}.get(sign.kind):
        return table[name]
    for it in FRAMEWORKS.values():
        if _matches(
            name, {"gamemode": it.gamemodes, "module": it.modules}.get(sign.kind, it.bases)
        ):
            return it
    files = tuple(it.format(name) for it in _FILES[sign.kind])
    noun = "module" if sign.kind == "module" else f"base {sign.kind}"
    return Framework("", f"the {noun} `{name}`", files=files)


def unread(
    own: Iterable[Source],
    read: Sequence[Source],
    signs: Callable[[Source], list[Sign]],
    *,
    is_noted: bool,
    has_libraries: bool,
) -> Dependencies:
    """`read` has all files, with the libraries."""
    by_sign: dict[Sign, list[Source]] = {}
    for source in own:
        for sign in signs(source):
            by_sign.setdefault(sign, []).append(source)
    known = Provided(read)
    found: dict[Framework, list[tuple[Source, Sign]]] = {}
    for sign, sources in by_sign.items():
        framework = framework_of(sign)
        # An addon may replace some files of a known gamemode, `init.lua` among them.
        is_defined = not (sign.kind == "gamemode" and framework.name) and known.defines(sign)
        if not is_defined and not known.has(framework):
            found.setdefault(framework, []).extend((it, sign) for it in sources)
    required = {it for it, places in found.items() if _is_required(places)}
    _add_needs(found, required, lambda it: not known.has(it))
    replaced = {name for it in required for name in it.replaces}
    return Dependencies(
        [
            Dependency(it, it in required and it.name not in replaced, tuple(found[it]))
            for it in sorted(found, key=lambda it: (not it.name, it.title.lower()))
        ],
        is_noted=is_noted,
        has_libraries=has_libraries,
    )


class Provided:
    """What the files that have been read provide."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    @cached_property
    def _paths(self) -> set[str]:
        paths = {it.place.virtual.lower() for it in self._sources if it.place.root}
        # A gamemode's folder may have another name than the gamemode, as `DarkRP-master` has.
        entries = (it for it in self._sources if it.place.virtual.endswith("/gamemode/init.lua"))
        return paths | {"/".join(it.path.parts[-3:]).lower() for it in entries}

    @cached_property
    def _classes(self) -> set[str]:
        return {name for it in self._sources for name in it.place.identity.classes.values()}

    @cached_property
    def _loose_paths(self) -> tuple[str, ...]:
        """A checkout's `lua` folder need not look like one of the game's."""
        return tuple(it.place.virtual.lower() for it in self._sources if not it.place.root)

    @cached_property
    def _stock_folders(self) -> set[str]:
        return {it.place.virtual.partition("/")[0] for it in self._sources if it.from_game}

    def has(self, framework: Framework) -> bool:
        if any(map(self._has_file, framework.files)) or self._has_key(framework.defines):
            return True
        if not self._stock_folders.isdisjoint(framework.gamemodes):
            return True
        return any(framework.name in it.replaces and self.has(it) for it in FRAMEWORKS.values())

    def defines(self, sign: Sign) -> bool:
        if sign.kind == "global":
            return self._has_key(sign.name)
        if sign.kind in ("entity", "weapon"):
            table = terms.of_class(sign.term[1:].partition(" ")[0], sign.name)
            return table in self._classes or self._has_key(f"{table}.{terms.BASE}")
        return any(self._has_file(it.format(sign.name)) for it in _FILES.get(sign.kind, ()))

    def _has_file(self, path: str) -> bool:
        if path.partition("/")[2] in self._paths:
            return True
        return any(it.endswith("/" + path) for it in self._loose_paths)

    def _has_key(self, key: str) -> bool:
        return bool(key) and any(key in it.summary.facts for it in self._sources)


def _add_needs(
    found: dict[Framework, list[tuple[Source, Sign]]],
    required: set[Framework],
    is_unread: Callable[[Framework], bool],
) -> None:
    """What a framework builds on is a dependency too, and required if the framework is."""
    for framework in list(found):
        for needed in filter(is_unread, map(FRAMEWORKS.__getitem__, framework.needs)):
            found.setdefault(needed, [])
            if framework in required:
                required.add(needed)


def _is_required(places: list[tuple[Source, Sign]]) -> bool:
    """One test for a framework's global guards all uses of its globals in that addon."""
    guarded = {it.place.root for it, sign in places if sign.guarded and sign.kind == "global"}
    return any(
        not sign.guarded and (sign.kind != "global" or source.place.root not in guarded)
        for source, sign in places
    )


def _clearest(place: tuple[Source, Sign]) -> tuple[bool, bool, str, Sign]:
    source, sign = place
    return sign.guarded, not sign.term, source.key, sign


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return name in patterns or any("*" in it and fnmatchcase(name, it) for it in patterns)
