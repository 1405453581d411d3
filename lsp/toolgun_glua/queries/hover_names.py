"""Hovers for what strings name: net messages, hooks, classes, console variables and files."""

import re
from typing import Final

from toolgun_glua import realms
from toolgun_glua.api.model import TYPES, Entry
from toolgun_glua.link.routines import SENDS
from toolgun_glua.queries import hover_text, registered
from toolgun_glua.queries.comments import documentation
from toolgun_glua.queries.hover_text import code, places
from toolgun_glua.queries.navigation import references_to
from toolgun_glua.queries.reader import Reader, Role, Site
from toolgun_glua.queries.registered import CLASSES, Named
from toolgun_glua.queries.subject import Files
from toolgun_glua.summary import terms
from toolgun_glua.summary.model import FUNCTION_SHIFT, CallSite

_HEADINGS: Final[dict[str, dict[Role, str]]] = {
    "net message": {"call": "Sent", "listen": "Received", "define": "Registered"},
    "hook": {"call": "Run", "listen": "Listened to"},
}
_CLASS_FIELDS: Final = ("PrintName", "Name", "Base", "Type", "Category")
_MAX_LINES: Final = 12
_MAX_WIDTH: Final = 160


def of_files(reader: Reader, files: Files) -> list[str]:
    lines = []
    for source in files.sources[:_MAX_LINES]:
        where = Site(source, 0, 0).realms
        realm = f" · **Realm:** {realms.describe(where)}" if where else ""
        sent = ", sent to clients" * source.placement.sent
        lines.append(f"`{source.place.virtual}`{realm}{sent}")
    more = len(files.sources) - len(lines)
    return [*lines, f"and {more} more files" if more else ""]


def of_named(reader: Reader, named: Named) -> tuple[list[str], Entry | None]:
    check, name = reader.check, named.name
    if named.kind == "hook" and (entry := registered.engine_event(reader, name)):
        return [], entry
    title = f"{named.kind} {name}" if named.kind == "type" else f'{named.kind} "{name}"'
    if named.kind in _HEADINGS:
        return _of_event(reader, named, title), None
    found = registered.declarations(reader, named)
    if not found:
        return [], check.api.get(TYPES, name) if named.kind in ("panel", "type") else None
    first = found[0]
    if named.kind == "type":
        table = check.resolve(terms.of_class("META", name))
        fields = hover_text.fields(check, table)
        line = reader.lines(first.source).line(reader.line_of(first) - 1).strip()
        shown = f"{line}\n{{\n{fields}\n}}" if fields else line
    elif first.end:
        shown = _source_of(reader, first, _call_at(reader, first)) or title
    else:
        table_name = terms.of_class(CLASSES[named.kind], name)
        shown = title + "".join(
            f'\n{CLASSES[named.kind]}.{field} = "{fact.term[1:]}"'
            for field in _CLASS_FIELDS
            for _, fact in check.facts(f"{table_name}.{field}")[:1]
            if fact.term[0] == '"'
        )
    notes = documentation(reader.text(first.source), first.start).markdown() if first.end else ""
    return [code(shown), hover_text.origin(reader, first, found), notes], None


def _of_event(reader: Reader, named: Named, title: str) -> list[str]:
    found = references_to(reader, named)
    by_role = {role: [it for it in found if it.role == role] for role in _HEADINGS[named.kind]}
    lines = [
        f"- {heading}: {places(reader, by_role[role]) or 'nowhere in this workspace'}"
        for role, heading in _HEADINGS[named.kind].items()
    ]
    shown = [title]
    for sender in by_role["call"][:1]:
        call = _call_at(reader, sender)
        calls = [call] if named.kind == "hook" else _writes_after(reader, sender)
        shown += filter(None, (_source_of(reader, sender, it) for it in calls[:_MAX_LINES]))
        shown += ["-- and more"] * (len(calls) > _MAX_LINES)
    described = (by_role.get("define", []) + by_role["call"])[:1]
    notes = [documentation(reader.text(it.source), it.start).markdown() for it in described]
    return [code("\n".join(shown)), "\n".join(lines), *notes]


def _call_at(reader: Reader, site: Site) -> CallSite | None:
    """The innermost call of which the site is a part."""
    around = (
        call
        for calls in reader.body(site.source).calls.values()
        for call in calls
        if call.start <= site.start < call.end
    )
    return max(around, key=lambda call: call.start, default=None)


def _writes_after(reader: Reader, start: Site) -> list[CallSite | None]:
    """The calls that fill and send a message, in the function that starts it."""
    later = sorted(
        (call.start, callee, call)
        for callee, calls in reader.body(start.source).calls.items()
        if callee.startswith(("net.Write", "net.Start")) or callee in SENDS
        for call in calls
        if call.start > start.start
        and call.context >> FUNCTION_SHIFT == start.context >> FUNCTION_SHIFT
    )
    found: list[CallSite | None] = []
    for _, callee, call in later:
        if callee == "net.Start":
            break
        found.append(call)
        if callee in SENDS:
            break
    return found


def _source_of(reader: Reader, site: Site, call: CallSite | None) -> str:
    """A call on one line, without the bodies of its callbacks."""
    if call is None:
        return ""
    text = reader.text(site.source)
    start = call.mark - len(call.receiver) if call.mark and call.receiver.isalpha() else call.start
    written = text[start : min(call.end, start + 10 * _MAX_WIDTH)]
    written = re.sub(r"(?s)(\bfunction\s*\([^)]*\)).*", r"\1 … end)", written)
    written = " ".join(re.sub(r"(?m)\s--[^\"'\r\n]*$", "", written).split())
    return written if len(written) <= _MAX_WIDTH else written[:_MAX_WIDTH] + "…"
