"""Completion inside a string."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Final, TypeAlias

from toolgun_glua.api.model import EVENTS, TYPES, Entry
from toolgun_glua.api.signature import format_signature
from toolgun_glua.queries.caret import Caret
from toolgun_glua.queries.completion import items
from toolgun_glua.queries.completion.expected import Expected
from toolgun_glua.queries.completion.items import UNLIKELY, USUAL, Completions, Item, Kind, Offer
from toolgun_glua.queries.completion.vocabulary import Vocabulary
from toolgun_glua.summary import terms
from toolgun_glua.text import printable
from toolgun_glua.workspace import Workspace

Supplier: TypeAlias = Callable[[Workspace, str], Iterable[str]]
"""More strings of a kind from `string_kinds`, such as `model` or `entity name`."""

_FIXED: Final = {
    "network type": "String Bool Float Int Vector Angle Entity",
    "search path": "DATA GAME LUA MOD THIRDPARTY WORKSHOP DOWNLOAD BSP",
    "font": """Default DermaDefault DermaDefaultBold DermaLarge ChatFont BudgetLabel TargetID
        TargetIDSmall Trebuchet18 Trebuchet24""",
    "entity class": """base_anim base_gmodentity base_entity base_point base_brush base_ai
        base_nextbot player prop_physics prop_dynamic prop_ragdoll prop_door_rotating func_door
        env_explosion env_sprite info_player_start""",
    "weapon class": """weapon_base weapon_physgun weapon_physcannon weapon_crowbar weapon_pistol
        gmod_tool gmod_camera""",
}
_ALSO: Final = {"command": "convar", "entity class": "weapon class"}
_CLASSES: Final = {"entity class": "ENT", "weapon class": "SWEP", "effect": "EFFECT"}
_KINDS: Final[dict[str, Kind]] = {
    **dict.fromkeys(("lua file", "material", "model", "sound"), "file"),
    **dict.fromkeys(("entity class", "weapon class", "panel class", "metatable"), "class"),
    **dict.fromkeys(("hook", "game event", "net message"), "event"),
}
_END_OF_CALL: Final = re.compile(r"""["']?[ \t]*\)|["']?(?=[ \t]*(?:[\r\n]|\Z))""")


def complete_string(
    caret: Caret, wanted: Expected, vocabulary: Vocabulary, suppliers: Iterable[Supplier]
) -> Completions:
    end = caret.offset
    if caret.kind(caret.token) == "string":
        end = caret.tokens.end(caret.token) - 1
    kind = wanted.strings or ("model" if caret.prefix.startswith("models/") else "")
    if not kind:
        return Completions(caret.start, end, [], incomplete=True)
    for _ in vocabulary.update(caret.workspace):
        pass
    strings = _Strings(caret, wanted.taker, vocabulary, end)
    matches = items.matcher(caret.prefix)
    offers = [
        offer
        for each in filter(None, (kind, _ALSO.get(kind)))
        for offer in strings.offers(each, suppliers)
        if matches(offer[0])
    ]
    return Completions(caret.start, end, *items.best(offers, caret.prefix))


class _Strings:
    def __init__(self, caret: Caret, taker: str, vocabulary: Vocabulary, end: int) -> None:
        self._caret = caret
        self._taker = taker
        self._counts = vocabulary.counts
        self._end = end
        self._quote = caret.text[caret.start - 1]

    def offers(self, kind: str, suppliers: Iterable[Supplier]) -> Iterator[Offer]:
        caret, uses = self._caret, self._counts[kind]
        plain = partial(self._plain, kind)
        documented = set()
        for entry in self._documented(kind):
            documented.add(entry.name)
            if entry.realms & caret.realms:
                score = items.by_use(uses[entry.name]) + items.by_popularity(caret.check.api, entry)
                yield entry.name, USUAL + score, partial(self._of_entry, kind, entry)
        supplied = (name for supply in suppliers for name in supply(caret.workspace, kind))
        for name in (*self._in_workspace(kind), *supplied):
            yield name, USUAL + 3 + items.by_use(uses[name]), plain
        for name in _FIXED.get(kind, "").split():
            yield name, USUAL + items.by_use(uses[name]), plain
        typed = caret.text[caret.start : self._end]
        for name, count in uses.items() if kind not in ("lua file", "module") else ():
            # The string that is being typed is in the workspace too.
            if name not in documented and (count > 1 or name != typed):
                base = UNLIKELY if kind in ("material", "model", "sound") else USUAL + 2
                yield name, base + items.by_use(count), plain

    def _documented(self, kind: str) -> Iterator[Entry]:
        api = self._caret.check.api
        if kind == "hook":
            for group in ("GM:", "SANDBOX:"):
                yield from (it for it in api.members(group).values() if it.kind == "hook")
        if kind == "game event" or (kind == "hook" and self._taker == "hook.Add"):
            listened = self._counts["game event"]
            events = api.members(EVENTS).values()
            yield from (it for it in events if kind != "hook" or it.name in listened)
        for entry in api.members(TYPES).values() if kind in ("panel class", "metatable") else ():
            is_class = entry.kind == "class" and not entry.name.isupper()
            is_metatable = is_class or entry.name in ("Panel", "NPC")
            if is_metatable if kind == "metatable" else entry.kind == "panel":
                yield entry

    def _in_workspace(self, kind: str) -> Iterator[str]:
        here = self._caret.check.source
        folder = posixpath.dirname(here.place.virtual) + "/"
        for source in self._caret.workspace.sources():
            place = source.place
            if term := place.identity.classes.get(_CLASSES.get(kind, "")):
                yield terms.unescape(term.partition(" ")[2])
            elif kind == "module" and place.virtual.startswith("includes/modules/"):
                yield source.path.stem
            elif kind == "lua file" and source is not here and not source.from_game:
                is_beside = place.virtual.startswith(folder)
                if is_beside:
                    yield place.virtual[len(folder) :]
                if place.root and (not is_beside or "/" in self._caret.prefix):
                    yield place.virtual

    def _plain(self, kind: str, name: str) -> Item | None:
        if printable(name) != name or "\n" in name:
            return None
        text = name.replace("\\", "\\\\").replace(self._quote, "\\" + self._quote)
        item = Item(name, _KINDS.get(kind, "value"), origin=kind, text=text)
        return self._with_skeleton(item, "function($2)\n\t$0\nend")

    def _of_entry(self, kind: str, entry: Entry, name: str) -> Item:
        item = Item(name, _KINDS[kind], origin=kind, summary=entry.summary, address=entry.address)
        item.deprecated = entry.deprecated is not None
        if not entry.signatures:
            return item
        item.detail = format_signature(entry.signatures[0])
        return self._with_skeleton(item, items.function_snippet(entry.signatures[0].params))

    def _with_skeleton(self, item: Item, function: str) -> Item:
        """Write the rest of a `hook.Add` that has nothing after its first argument yet."""
        caret, quote = self._caret, self._quote
        rest = _END_OF_CALL.match(caret.text, self._end)
        if rest and self._taker == "hook.Add" and caret.previous == "(":
            padding = " " * (caret.tokens.gaps[caret.token] == " ")
            name = re.sub(r"\W", "_", caret.check.source.path.stem)
            event = items.escaped(item.text or item.label)
            item.snippet = f"{event}{quote}, {quote}${{1:{name}}}{quote}, {function}{padding})"
            item.snippet_end = rest.end()
        return item
