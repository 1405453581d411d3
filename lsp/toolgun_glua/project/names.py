"""The names that a set of files uses and defines, for choosing wiki pages and reading dumps."""

from collections.abc import Iterable

from toolgun_glua.project.source import Source
from toolgun_glua.summary import terms
from toolgun_glua.summary.build import body_of


def used(sources: Iterable[Source]) -> set[str]:
    """Every global, member and name-like string."""
    found: set[str] = set()
    for source in sources:
        if source.summary.body:
            body = body_of(source.summary)
            for term in (*body.reads, *body.calls, *source.summary.facts):
                found.update(term.split("."))
    return found


def defined(sources: Iterable[Source]) -> set[str]:
    """Qualified names, as the API writes them: `MyAddon`, `MyAddon.Run`, `Player:Pay`."""
    found = set()
    for source in sources:
        for key in source.summary.facts:
            if key.startswith("%META "):
                found.add(key.removeprefix("%META ").replace(".", ":", 1))
            elif key[0] not in "!*" and terms.is_global_path(key):
                found.add(key)
    return {name for name in found if not name.endswith((terms.BASE, terms.ANY_KEY))}
