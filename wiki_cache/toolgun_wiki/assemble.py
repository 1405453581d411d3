"""Joins the digests of the cached pages into the wiki's API layer."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Final

import msgspec
from msgspec.structs import replace

from toolgun_glua.api.model import TYPES, Entry, Layer
from toolgun_wiki import addresses
from toolgun_wiki.catalog import Catalog
from toolgun_wiki.store import Store

# What `self` is in each family of hooks, for pages that do not say.
_HOOK_PARENTS: Final = {
    "SANDBOX": "GM",
    "ENTITY": "Entity",
    "EFFECT": "Entity",
    "WEAPON": "Weapon",
    "NEXTBOT": "NextBot",
    "PANEL": "Panel",
    "TOOL": "Tool",
}


def assemble(store: Store) -> Catalog | None:
    revision = store.revision()  # Read first: a write after this leaves the catalog out of date.
    listed = {row.address: row.view_count for row in store.listing()}
    if not listed:
        return None
    digests = store.digests(listed)
    uncached = [address for address in listed if address not in digests]
    entries = join(
        (entry for digest in digests.values() for entry in digest.entries),
        addresses.name_only(uncached, listed),
    )
    missing = set(uncached) - store.absent()
    essential = addresses.essential(listed) & missing if missing else set()
    by_name: dict[str, list[str]] = {}
    for address in sorted(missing - essential):
        by_name.setdefault(addresses.last_name(address), []).append(address)
    return Catalog(
        revision,
        listed=len(listed),
        cached=len(digests),
        missing_essential=sorted(essential),
        missing_by_name=by_name,
        groups=dict(Layer.of(entries, complete=True).encoded),
        views=msgspec.msgpack.encode(listed),
    )


def join(documented: Iterable[Entry], name_only: Iterable[Entry] = ()) -> list[Entry]:
    """One entry for each name, with the libraries and classes that the entries imply."""
    entries: dict[tuple[str, str], Entry] = {}
    for entry in documented:
        if first := entries.get((entry.group, entry.name)):
            entry = replace(first, realms=first.realms | entry.realms)
        if entry.group == TYPES and not entry.type and entry.name in _HOOK_PARENTS:
            entry = replace(entry, type=_HOOK_PARENTS[entry.name])
        entries[entry.group, entry.name] = entry
    for entry in name_only:
        entries.setdefault((entry.group, entry.name), entry)
    for entry in [*_libraries(entries), *_classes(entries)]:
        entries[entry.group, entry.name] = entry
    return list(entries.values())


def _libraries(entries: Mapping[tuple[str, str], Entry]) -> Iterator[Entry]:
    libraries: dict[tuple[str, str], Entry] = {}
    for member in entries.values():
        path = member.group[:-1] if member.group.endswith(".") and member.kind != "library" else ""
        while path:
            path, dot, name = path.rpartition(".")
            key = path + dot, name
            library = libraries.get(key)
            if library is None:
                # An enum table has no page but that of its values.
                address = addresses.page_of(member.address) if "#" in member.address else ""
                library = entries.get(key) or Entry(*key, "library", "wiki", address=address)
                if library.kind == "library":
                    library = replace(library, realms=0)
            libraries[key] = replace(library, realms=library.realms | member.realms)
    yield from libraries.values()


def _classes(entries: Mapping[tuple[str, str], Entry]) -> Iterator[Entry]:
    owners = {e.group[:-1] for e in entries.values() if e.kind in ("method", "hook")}
    for owner in owners:
        if (TYPES, owner) not in entries:
            yield Entry(TYPES, owner, "class", "wiki", type=_HOOK_PARENTS.get(owner, ""))
