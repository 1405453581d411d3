"""Completion after `.` and `:`, where a member is read, called or defined."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Final

from toolgun_glua.api.model import Entry, Param
from toolgun_glua.api.signature import format_signature
from toolgun_glua.queries.caret import Caret, term_of
from toolgun_glua.queries.completion import items
from toolgun_glua.queries.completion.items import EXPECTED, LOCAL, UNLIKELY, USUAL, Item, Offer
from toolgun_glua.queries.completion.names import Names, is_name
from toolgun_glua.summary.model import NAMED
from toolgun_glua.syntax.tree import Field, Name, Node

_CUSTOMARY: Final = re.compile(
    r"(?:(?P<Player>pl|ply|player|client|owner|attacker|victim|activator|caller|sender)"
    r"|(?P<Entity>ent|entity|target|prop|inflictor|parent)|(?P<Weapon>wep|weapon)"
    r"|(?P<Vehicle>veh|vehicle|pod)|(?P<NPC>npc)|(?P<Panel>pnl|panel)|(?P<PhysObj>phys|physobj)"
    r"|(?P<Vector>pos|vec|vector|origin|dir|normal)|(?P<Angle>ang|angle|angles)"
    r"|(?P<CTakeDamageInfo>dmg|dmginfo)|(?P<CUserCmd>cmd)|(?P<CMoveData>mv)"
    r"|(?P<Color>col|clr|color|colour)|(?P<TraceResult>tr|trace)"
    r"|(?P<string>str|text|name|line|msg|message|path|class))\d*$"
)
"""What people mean by a variable's name, or by its last word."""


def members(names: Names) -> Iterator[Offer]:
    caret, check = names.caret, names.check
    node = caret.node_before(caret.token - 1)
    if node is None:
        return
    term = term_of(node)
    if term == "_G":
        yield from names.of_table("", USUAL, "global")
        yield from names.of_group("", USUAL, "global")
        return
    owner = check.resolve(term)
    scope = check.scope(owner)
    if caret.kind(caret.name_start(caret.token) - 1) == "function":
        yield from _hooks(names, scope.classes, term)
        return
    yield from names.of_scope(scope, LOCAL)
    if scope.classes or scope.libraries:
        return
    if not any(it != "table" for it in owner.types) and not any(map(check.children, scope.tables)):
        yield from _guesses(names, node)


def _guesses(names: Names, node: Node) -> Iterator[Offer]:
    """For a value of unknown type, such as a parameter."""
    check = names.check
    name = node.name if isinstance(node, (Name, Field)) else ""
    last_word = re.split(r"_|(?<=[a-z])(?=[A-Z])", name)[-1].lower()
    if guess := _CUSTOMARY.match(last_word):
        notation = "table{TraceResult}" if guess.lastgroup == "TraceResult" else guess.lastgroup
        yield from names.of_scope(check.scope(check.of_type(notation or "")), LOCAL)
    seen = _used_on(names.caret, name)
    for member in filter(names.matches, seen):
        yield member, LOCAL + 5 + items.by_use(seen[member]), partial(_seen, names)
    if not names.caret.prefix and (guess or (seen and not names.colon)):
        return
    if names.colon:
        by_name = check.engine.class_members
        for member in filter(names.matches, by_name):
            methods = (it for it in by_name[member] if it.kind == "method")
            yield from names.of_entries(methods, UNLIKELY, "member")
        yield from names.of_group("string.", UNLIKELY)
    uses = names.counts["member"]
    for member in filter(names.matches, check.children(NAMED[:-1])):
        if is_name(member):
            yield member, UNLIKELY + 2 + items.by_use(uses[member]), names.describe_namesake


def _used_on(caret: Caret, variable: str) -> Counter[str]:
    """The members that this file takes from anything of this name, in the same way."""
    texts, mark = caret.tokens.texts, caret.previous
    return Counter(
        texts[at + 2]
        for at, text in enumerate(texts if variable else ())
        if text == variable
        and texts[at + 1] == mark
        and at + 1 != caret.token - 1
        and is_name(texts[at + 2])
    )


def _seen(names: Names, member: str) -> Item | None:
    entries = names.check.engine.class_members.get(member, []) if names.colon else []
    if len(entries) == 1 and entries[0].realms & names.caret.realms:
        return names.describe_entry(entries[0], member)
    # Where the engine has several of this name, the other offers tell which is meant.
    return None if entries else names.describe_namesake(member) or Item(member, "field")


def _hooks(names: Names, classes: tuple[str, ...], owner: str) -> Iterator[Offer]:
    """After `function ENT:`, the hooks that are still to be written come first."""
    caret, check, api = names.caret, names.check, names.api
    uses = names.counts["implemented"]
    lineages = (it for name in classes for it in check.engine.lineage(name))
    owners = dict.fromkeys([*lineages, *["PANEL"] * _is_panel(names, classes)])
    for group in owners:
        for entry in api.members(group + ":").values():
            is_hook = entry.kind == "hook"
            # Panels are customised by overriding their methods, as in `DoClick`.
            is_open = is_hook or (entry.kind == "method" and "PANEL" in owners and group != "Panel")
            if is_open and entry.realms & caret.realms and names.matches(entry.name):
                sites = check.body.writes.get(f"{owner}.{entry.name}", [])[::2]
                is_new = is_hook and all(it == caret.start for it in sites)
                score = items.by_use(uses[entry.name]) + items.by_popularity(api, entry)
                yield entry.name, EXPECTED * is_new + score, partial(_skeleton, names, entry)


def _is_panel(names: Names, classes: tuple[str, ...]) -> bool:
    return any("Panel" in names.check.engine.lineage(it) for it in classes)


def _skeleton(names: Names, entry: Entry, name: str) -> Item:
    caret = names.caret
    item = names.describe_entry(entry, name)
    item.snippet = ""
    rest = re.compile(r"\w*[ \t]*\(").match(caret.text, caret.offset)
    if entry.signatures and not rest:
        params = (*[Param("self")] * (not names.colon), *entry.signatures[0].params)
        item.detail = format_signature(entry.signatures[0])
        item.text = f"{name}({', '.join(items.parameter_names(params))})"
        item.snippet = items.function_snippet(params, name)
    return item
