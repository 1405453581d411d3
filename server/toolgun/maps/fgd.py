"""Entity classes, from FGD files."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from msgspec import Struct
from msgspec.structs import replace

from toolgun.maps.files import BadFile, find_file, read_text
from toolgun_glua.text import printable

if TYPE_CHECKING:
    from srctools.fgd import FGD, EntityDef

_PIECES: Final = re.compile(
    r'//[^\n]*|@include\s*"(?P<include>[^"\n]*)"|"[^"\n]*"|(?P<end>\])'
    # Hammer++'s version mark, and a `+` with no text after it, as in some of Valve's own files.
    r"|(?P<surplus>@version\s*\([^)]*\)|\+(?=[ \t]*+\n\s*+\w))"
    r'|(?P<kind>@\w+Class)\b(?P<helpers>(?:"[^"\n]*"|//[^\n]*|[^="@])*+)(?==)',
    re.IGNORECASE,
)
_ADDED_BREAK: Final = "//toolgun\n"
"""srctools wants a line break before `]`. The mark lets an error's line be counted back."""
_BASES: Final = re.compile(r"\bbase\s*\([^)]*\)", re.IGNORECASE)


class Member(Struct, frozen=True):
    """A key, an input or an output."""

    name: str
    type: str
    description: str
    title: str = ""
    default: str = ""
    choices: tuple[tuple[str, str], ...] = ()
    base: str = ""
    """The class that it is inherited from."""


class EntityClass(Struct, frozen=True):
    name: str
    kind: str
    description: str
    keys: dict[str, Member]
    inputs: dict[str, Member]
    outputs: dict[str, Member]


class Definitions:
    """The classes of some FGD files. One that cannot be read is left out, and named in `faults`."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.files: list[Path] = []
        """With those that they include."""
        self.faults: list[BadFile] = []
        self.classes: dict[str, EntityClass] = {}
        if not paths:
            return
        from srctools.fgd import FGD

        fgd = FGD()
        for path in paths:
            try:
                self._load(fgd, path, [it.parent for it in paths])
            except BadFile as fault:
                self.faults.append(fault)
        converted: dict[int, EntityClass] = {}
        every = (_converted(it, converted) for it in fgd)
        self.classes = {it.name.lower(): it for it in every if it.kind not in ("base", "extend")}

    @property
    def has_engine(self) -> bool:
        """An addon's FGD alone is no evidence that a class does not exist."""
        return "worldspawn" in self.classes

    @cached_property
    def inputs(self) -> frozenset[str]:
        return frozenset(name for it in self.classes.values() for name in it.inputs)

    def _load(self, fgd: FGD, path: Path, folders: list[Path]) -> None:
        from srctools.filesys import VirtualFileSystem
        from srctools.tokenizer import TokenSyntaxError

        if path in self.files:
            return
        self.files.append(path)
        text = read_text(path)

        def plain(piece: re.Match[str]) -> str:
            """Helpers only tell Hammer how to draw a class, and srctools refuses some of them."""
            if name := piece["include"]:
                found = (find_file(it, name) for it in (path.parent, *folders))
                # An addon's stale copy of base.fgd must not replace the game's.
                read = (it for it in self.files if it.name.lower() == name.lower())
                if included := next(read, None) or next(filter(None, found), None):
                    self._load(fgd, included, folders)
                else:
                    line = text.count("\n", 0, piece.start()) + 1
                    self.faults.append(BadFile(path, f"The included {name} is not there.", line))
            elif piece["kind"]:
                bases = " ".join(" ".join(_BASES.findall(piece["helpers"])).split())
                return f"{piece['kind']} {bases} " + "\n" * piece[0].count("\n")
            elif piece["end"]:
                return _ADDED_BREAK + "]"
            elif not piece["surplus"]:
                return piece[0]
            return "\n" * piece[0].count("\n")

        name = f"{len(self.files)}.fgd"
        rewritten = printable(_PIECES.sub(plain, text))
        files = VirtualFileSystem({name: rewritten})
        try:
            with warnings.catch_warnings(action="ignore"):
                fgd.parse_file(files, files[name], ignore_unknown_valuetype=True, encoding="utf-8")
        except TokenSyntaxError as error:
            before = rewritten.split("\n")[: (error.line_num or 1) - 1]
            line = 1 + sum(not f"{it}\n".endswith(_ADDED_BREAK) for it in before)
            raise BadFile(path, error.mess.strip().replace("Token.", ""), line) from error
        except (KeyError, ValueError) as error:
            raise BadFile(path, f"A class cannot be built: {error.args[0]}") from error


def _converted(entity: EntityDef, done: dict[int, EntityClass]) -> EntityClass:
    if id(entity) not in done:
        kind = entity.type.value.removesuffix("class")
        made = done[id(entity)] = EntityClass(entity.classname, kind, entity.desc, {}, {}, {})
        bases = [_converted(it, done) for it in entity.bases if not isinstance(it, str)]
        for group, own in (
            ("keys", entity.keyvalues),
            ("inputs", entity.inputs),
            ("outputs", entity.outputs),
        ):
            members: dict[str, Member] = getattr(made, group)
            for base in bases:
                for name, it in getattr(base, group).items():
                    members[name] = _over(members.get(name), replace(it, base=it.base or base.name))
            for name, variants in own.items():
                members[name] = _over(members.get(name), _member(variants.values()))
    return done[id(entity)]


def _over(earlier: Member | None, member: Member) -> Member:
    """A class's flags add to those of its bases."""
    if earlier is None or member.type != "flags":
        return member
    return replace(member, choices=tuple((dict(earlier.choices) | dict(member.choices)).items()))


def _member(variants: Iterable[Any]) -> Member:
    it = next(iter(variants))
    kind = it.custom_type or it.type.value
    if not hasattr(it, "disp_name"):
        return Member(it.name, kind, it.desc)
    choices = tuple(
        (option.value or str(option.bitflag), option.name) for option in it.options or ()
    )
    return Member(it.name, kind, it.desc, it.disp_name, it.default, choices)
