"""What the net library's readers and writers put on the wire, and which of them agree."""

from collections.abc import Sequence
from typing import Final, NamedTuple


class Unit(NamedTuple):
    kind: str
    bits: int = 0
    """0 when it is not known, or does not apply."""


CUSTOM: Final = -1
"""In place of the bits: it agrees with its namesake, and may agree with anything."""

_BYTE: Final = Unit("Int", 8)
_PLAIN: Final = frozenset(
    "String Float Double Vector Normal Angle Matrix Entity Player Data UInt64".split()  # noqa: SIM905
)
_INDEX_BITS: Final = {"Entity": (0, 13, 14), "Player": range(9)}
"""Entities travel as their index, whose width depends on the build and the player limit."""
_TYPED: Final = frozenset(("String", "Double", "Table", "Entity", "Vector", "Angle", "Matrix"))


def _flag(args: Sequence[str], default: bool) -> bool | None:
    given = args[0] if args else "=nil"
    return {"=nil": default, "=true": True, "=false": False}.get(given)


def units(kind: str, args: Sequence[str], *, reading: bool) -> tuple[Unit, ...] | None:
    """For `net.Read<kind>` or `net.Write<kind>` and the arguments that follow the value."""
    if kind in _PLAIN:
        return (Unit(kind),)
    if kind in ("Int", "UInt"):
        # The sign changes how bits are understood, not which bits are read.
        known = args and args[0][0] == "=" and args[0][1:].isdecimal()
        return (Unit("Int", int(args[0][1:9]) if known else 0),)
    if kind in ("Bit", "Bool"):
        return (Unit("Int", 1),)
    if kind == "Type":
        return (Unit("Value"),) if reading and args else (_BYTE, Unit("Value"))
    if kind == "Table":
        return (Unit("Table", {None: 0, False: 1, True: 2}[_flag(args, False)]),)
    if kind == "Color" and (alpha := _flag(args, True)) is not None:
        return (_BYTE,) * (3 + alpha)
    return None


def custom(kind: str) -> Unit:
    """For a function that another library adds, or whose options are not known."""
    return Unit(kind, CUSTOM)


def agree(one: Unit, other: Unit) -> bool:
    if one.kind == other.kind:
        return one.bits == other.bits or not one.bits or not other.bits
    return _stands_for(one, other) or _stands_for(other, one)


def _stands_for(one: Unit, other: Unit) -> bool:
    if one.kind == "Value":
        return other.kind in _TYPED or other == ("Int", 1)
    return other.kind == "Int" and other.bits in _INDEX_BITS.get(one.kind, ())
