"""How many arguments a call's possible targets take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from msgspec import Struct

from toolgun_glua.api.model import Entry, Signature
from toolgun_glua.link.values import Value
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import FunctionInfo

if TYPE_CHECKING:
    from toolgun_glua.link.check import Check

ANY_NUMBER: Final = 1 << 20


class Arity(Struct, frozen=True):
    """Counting `self`."""

    least: int
    most: int


UNLIMITED: Final = Arity(0, ANY_NUMBER)


def takes_self(entry: Entry) -> bool:
    return entry.kind in ("method", "hook")


def of_signature(signature: Signature, with_self: bool) -> Arity:
    params = signature.params
    # Engine functions read an omitted flag as false, and nil is a fine `any`.
    needed = [
        position
        for position, param in enumerate(params, 1)
        if not param.optional
        and param.type not in ("vararg", "boolean")
        and not (param.type == "any" and position > 1)
    ]
    unlimited = any(param.type == "vararg" for param in params)
    return Arity(
        max(needed, default=0) + with_self, ANY_NUMBER if unlimited else len(params) + with_self
    )


def of_entry(entry: Entry) -> list[Arity]:
    return [of_signature(it, takes_self(entry)) for it in entry.signatures] or [UNLIMITED]


def of_function(function: FunctionInfo) -> Arity:
    return Arity(function.required, ANY_NUMBER if function.vararg else len(function.params))


def direct_targets(check: Check, term: str, callee: Value) -> Value:
    """What is called, going by name alone when the owner's type is not known."""
    if callee.entries or callee.functions or "." not in term or callee.own:
        return callee
    name = terms.last_name(term)
    return Value(entries=tuple(check.engine.class_members.get(name, ())))


def all_targets(check: Check, term: str, callee: Value) -> Value | None:
    """All that a call may reach, through overrides and aliases too. None if that is not known."""
    owner_term, _, name = term.rpartition(".")
    entries, functions = list(callee.entries), list(callee.functions)
    if not owner_term or name[0] == ":":
        return callee if callee.sure else None
    owner = check.resolve(owner_term)
    if callee.own and callee.types != ("function",):
        return None
    for _, fact in check.possible_definitions(term):
        defined = check.resolve(fact.term).functions
        if not defined:
            return None
        functions += defined
    if not owner.sure or check.scope(owner).partial:
        if not check.api.complete and not callee.own:
            return None
        entries += check.engine.class_members.get(name, ())
        entries += filter(None, [check.api.get("string.", name)])
    elif not callee.sure:
        return None
    return Value(entries=tuple(entries), functions=tuple(functions))
