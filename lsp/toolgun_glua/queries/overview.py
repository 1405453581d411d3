"""What an addon consists of."""

from collections import defaultdict

from msgspec import Struct

from toolgun_glua.queries import registered
from toolgun_glua.queries.reader import Reader, Site
from toolgun_glua.queries.registered import CLASSES, Kind, Named
from toolgun_glua.realms import Realms
from toolgun_glua.summary import terms


class Overview(Struct):
    files: dict[Realms, list[Site]]
    """Under 0, those of which it is not known where they run."""
    names: dict[Kind, dict[str, list[Site]]]
    """Each name that the workspace defines, sends, runs or listens to."""
    titles: dict[Named, str]
    """The names that players see, for classes."""
    engine_hooks: set[str]


def overview(reader: Reader) -> Overview:
    files: defaultdict[Realms, list[Site]] = defaultdict(list)
    listed: defaultdict[Named, list[Site]] = defaultdict(list)
    workspace = reader.workspace
    # An editor may also have open what is no part of the addon.
    paths = dict.fromkeys(path for root in workspace.roots for path in workspace.files(root))
    for source in map(workspace.source, paths):
        if source.path.suffix.lower() != ".lua":
            continue
        whole = Site(source, 0, 0, "define")
        files[whole.realms].append(whole)
        for named, sites in registered.listing(reader, source).sites.items():
            listed[named] += (it for it in sites if it.role != "read")
        for named in registered.classes_of(source):
            listed[named].append(whole)
        for key in source.summary.facts:
            if (
                key.startswith("GM.")
                and key.count(".") == 1
                and reader.check.resolve(key).functions
            ):
                flat = reader.body(source).writes.get(key, [])
                places = zip(flat[::2], flat[1::2], strict=True)
                listed[Named("hook", key[3:])] += (
                    Site(source, at, at + len(key) - 3, "listen", context) for at, context in places
                )
    found = Overview(dict(files), {}, {}, set())
    for named in sorted(listed, key=lambda it: it.name.lower()):
        sites = listed[named]
        if named.kind == "net message":
            # Wrappers and constants hide uses from a file's own listing.
            sites = [it for it in registered.sites(reader, named) if it.role != "read"] or sites
        if sites:
            written = reader.written(sites[0])
            name = written if written.lower() == named.name.lower() else named.name
            found.names.setdefault(named.kind, {})[name] = sites
        if named.kind == "hook" and registered.engine_event(reader, named.name):
            found.engine_hooks.add(named.name)
        elif named.kind in CLASSES:
            table = terms.of_class(CLASSES[named.kind], named.name)
            for _, fact in reader.check.facts(f"{table}.PrintName")[:1]:
                found.titles[named] = terms.literal(fact.term) or ""
    return found
