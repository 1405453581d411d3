"""Terms: short strings that say where a value comes from, without knowing any other file.

A term is a root followed by steps, joined by dots. Strings hash once, compare fast and store
small, so a term is also the key under which facts about it are filed.

| Root | Value |
| --- | --- |
| `?`, `?2` | Unknown; unknown, but parameter 2 of the enclosing function |
| `?\\|"text` | Unknown, but perhaps this literal, as in `name or "text"` |
| `name` | A global |
| `"text`, `=12` | A literal |
| `@Player` | Some value of a type |
| `#...`, `$...` | A local table, a function |
| `%ENT crate` | A class: `ENT`, `SWEP`, `EFFECT`, `TOOL`, `PANEL` or `META`, and its name |
| `%FILE a/b` | What an included file returns |

| Step | Value |
| --- | --- |
| `.name` | A field |
| `.:1`, `.:1"DButton` | Result 1 of calling it, perhaps with the literal that it was called with |
| `.:[]` | One of its elements |
| `.:~` | An instance of it |
| `.:<1` | Parameter 1 of the hook that it implements; 0 is `self` |
| `.:>2,1` | Parameter 1 of the callback passed to it as argument 2 |
| `.:+`, `.:*` | The result of arithmetic that keeps its type, or keeps it unless it is a number |

A term made of fields alone is a path: it names one table, so members can be filed under it.
"""

from typing import Final

UNKNOWN: Final = "?"
FALLBACK: Final = "?|"
NIL: Final = "@nil"
BOOLEAN: Final = "@boolean"
NUMBER: Final = "@number"
STRING: Final = "@string"
TABLE: Final = "@table"
FUNCTION: Final = "@function"

ELEMENT: Final = ".:[]"
INSTANCE: Final = ".:~"

# Members that no Lua name can clash with.
BASE: Final = "^"
"""A table that lookups fall back on."""
ANY_KEY: Final = "[]"
"""The table may have members that its definitions do not show."""

TAG_LENGTH: Final = 8
"""Of the mark that sets one file's local tables and functions apart from another's."""
MAX_LENGTH: Final = 400
"""Longer terms are not worth following."""


def escape(text: str) -> str:
    """Make a name that may hold dots fit in one step."""
    return text.replace(".", "\0")


def unescape(text: str) -> str:
    return text.replace("\0", ".")


def of_type(name: str) -> str:
    return "@" + escape(name)


def of_class(kind: str, name: str) -> str:
    return f"%{kind} {escape(name)}"


def literal(term: str) -> str | None:
    """The text of a string literal."""
    return term[1:] if term[0] == '"' else None


def is_path(term: str) -> bool:
    return term[0] not in '?"=@$' and ".:" not in term


def is_global_path(term: str) -> bool:
    return is_path(term) and term[0] not in "#%"


def step(term: str, suffix: str) -> str:
    """Follow a step such as `.name`. Unknown values lead to unknown values."""
    first = term[0]
    if first == "?" or len(term) > MAX_LENGTH:
        return UNKNOWN
    return (STRING if first == '"' else NUMBER if first == "=" else term) + suffix


def last_name(term: str) -> str:
    return term.rpartition(".")[2]


def given_name(root: str) -> str:
    """The name in the source of a local table or a function."""
    return root[1 + TAG_LENGTH :].partition("/")[0]
