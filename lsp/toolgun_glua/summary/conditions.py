"""What the result of a condition tells about the realm and about the types of locals."""

from __future__ import annotations

from typing import Final, TypeAlias

from msgspec import Struct

from toolgun_glua.realms import ALL, CLIENT, MENU, SERVER, Realms
from toolgun_glua.summary import terms
from toolgun_glua.syntax.tree import Call, Field, Local, Name, Node

Narrowing: TypeAlias = tuple[Local, str]


class Outcome(Struct, frozen=True):
    if_true: Realms = ALL
    if_false: Realms = ALL
    realms_alone: bool = False
    """Whether the realm alone decides the condition."""
    narrowed_if_true: tuple[Narrowing, ...] = ()
    narrowed_if_false: tuple[Narrowing, ...] = ()

    single_player_if: bool | None = None
    """The result that shows the game to be single player."""

    def inverted(self) -> Outcome:
        return (
            self
            if self is NEUTRAL
            else Outcome(
                self.if_false,
                self.if_true,
                self.realms_alone,
                self.narrowed_if_false,
                self.narrowed_if_true,
                None if self.single_player_if is None else not self.single_player_if,
            )
        )


NEUTRAL: Final = Outcome()
_SINGLE_PLAYER: Final = Outcome(single_player_if=True)
REALM_TESTS: Final = {
    name: Outcome(realms, ALL & ~realms, realms_alone=True)
    for name, realms in {
        "SERVER": SERVER,
        "GAME_DLL": SERVER,
        "CLIENT": CLIENT | MENU,
        "CLIENT_DLL": CLIENT,
        "MENU_DLL": MENU,
    }.items()
}

_PREDICATES: Final = {
    "isstring": terms.STRING,
    "isnumber": terms.NUMBER,
    "isbool": terms.BOOLEAN,
    "isfunction": terms.FUNCTION,
    "istable": terms.UNKNOWN,
    "isvector": "@Vector",
    "isangle": "@Angle",
    "ismatrix": "@VMatrix",
    "isentity": "@Entity",
    "IsEntity": "@Entity",
    "ispanel": "@Panel",
    "IsColor": "@Color",
}
_METHOD_PREDICATES: Final = {
    f"Is{name}": f"@{name}" for name in ("Player", "NPC", "Weapon", "Vehicle", "NextBot")
}
TESTING_CALLS: Final = frozenset((*_PREDICATES, "type", "TypeID", "IsValid", "assert", "pcall"))
"""Functions whose argument may well be nil."""


def _narrowing(subject: Node, term: str, *, of_object: bool = False) -> Outcome:
    if type(subject) is Name and subject.local is not None and not terms.is_path(subject.term):
        # A value that fails the test is not what its declared type led us to think either.
        otherwise = () if of_object else ((subject.local, terms.UNKNOWN),)
        return Outcome(narrowed_if_true=((subject.local, term),), narrowed_if_false=otherwise)
    return NEUTRAL


def of_call(call: Call) -> Outcome:
    callee = call.callee
    if call.term == "game.SinglePlayer.:1":
        return _SINGLE_PLAYER
    if type(callee) is Name and callee.term in _PREDICATES and call.args:
        return _narrowing(call.args[0], _PREDICATES[callee.term])
    if type(callee) is Field and callee.colon and callee.name in _METHOD_PREDICATES:
        return _narrowing(callee.owner, _METHOD_PREDICATES[callee.name], of_object=True)
    return NEUTRAL


def of_type_test(left: Node, right: str) -> Outcome:
    """The outcome of `type(x) == "name"`."""
    if type(left) is Call and left.term in ("type.:1", "TypeID.:1") and left.args:
        name = terms.literal(right)
        known = name is not None and name not in ("table", "userdata", "")
        return _narrowing(left.args[0], terms.of_type(name) if name and known else terms.UNKNOWN)
    return NEUTRAL


def join(outcomes: list[Outcome], is_and: bool) -> Outcome:
    if outcomes.count(NEUTRAL) == len(outcomes):
        return NEUTRAL
    if not is_and:
        return join([outcome.inverted() for outcome in outcomes], True).inverted()
    if_true, if_false = ALL, 0
    for outcome in outcomes:
        if_false |= if_true & outcome.if_false
        if_true &= outcome.if_true
    return Outcome(
        if_true,
        if_false,
        all(outcome.realms_alone for outcome in outcomes),
        tuple(narrowing for outcome in outcomes for narrowing in outcome.narrowed_if_true),
        single_player_if=any(outcome.single_player_if for outcome in outcomes) or None,
    )
