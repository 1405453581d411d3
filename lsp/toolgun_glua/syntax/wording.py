"""Words for syntax mistakes that a beginner can act on."""

import re
from collections.abc import Iterable
from typing import Final

from toolgun_glua.syntax import literals

_FOREIGN_SYMBOLS: Final = {
    "&": "Lua has no `&`. Write `and` (or `&&`), or `bit.band(a, b)` for bits.",
    "|": "Lua has no `|`. Write `or` (or `||`), or `bit.bor(a, b)` for bits.",
    "~": "`~` is only used in `~=`. For bits, use `bit.bxor` or `bit.bnot`.",
    "?": "Lua has no `?`. Write `condition and a or b`, or an `if`.",
    "`": "Strings are written in `\"` or `'`, not in backticks.",
}
FOREIGN_OPERATORS: Final = {
    "===": "==",
    "!==": "!=",
    "<>": "~=",
    "=>": ">=",
    "=<": "<=",
    "=!": "!=",
    "**": "^",
}
BRACES: Final = "Lua has no `{ }` around blocks. Write `if x then ... end`, `function() ... end`."
_PASTED: Final = re.compile(r"([\u2018-\u201e])|[\xa0\u2000-\u200d\u202f\u2060\u3000\ufeff]")
_FOREIGN_KEYWORDS: Final = {
    "elif": "elseif",
    "endif": "end",
    "var": "local",
    "let": "local",
    "const": "local",
    "def": "function",
    "func": "function",
}


def found(token: str) -> str:
    first_line = token.splitlines()[0] if token.strip() else token
    shown = first_line if len(first_line) <= 30 else first_line[:27] + "..."
    return f"`{shown}`" if token else "the end of the file"


def pasted_character(name: str) -> str | None:
    """What web pages and word processors put for quotes and spaces. Lua reads it as a letter."""
    if not (match := _PASTED.search(name)):
        return None
    if match[1]:
        return f"`{match[1]}` is a typographic quote. Strings need a plain `\"` or `'`."
    return (
        f"There is an invisible character here (U+{ord(match[0]):04X}), which Lua reads as a "
        "letter. Delete it, or type a plain space."
    )


def bad_token(token: str) -> str:
    if token.startswith(("--", "/*")):
        closer = "*/" if token[0] == "/" else "]" + token[3 : token.index("[", 3)] + "]"
        return f"This comment is never closed. End it with `{closer}`."
    if token[0] in "\"'[":
        return literals.string_fault(token) or ""
    if token[0] in "0123456789.":
        if ".." in token:
            return f"{found(token)} is read as one number. Put spaces around `..`."
        if re.fullmatch(r"(?i)(0x[0-9a-f]+|[0-9]+)(u?ll|i)", token):
            return f"{found(token)} needs LuaJIT's FFI, which the game does not have."
        if re.fullmatch(r"[0-9_.]+", token) and "_" in token:
            return f"{found(token)} is not a number. Write it without `_`."
        return f"{found(token)} is not a number, and a name cannot start with a digit."
    shown = f"`{token}`" if token.isprintable() else f"The control character {ord(token)}"
    return _FOREIGN_SYMBOLS.get(token, f"{shown} cannot be used outside a string or a comment.")


def keyword_for(word: str, keywords: Iterable[str]) -> str | None:
    """The keyword that a misplaced name was meant to be."""
    from rapidfuzz.distance import OSA

    lower = _FOREIGN_KEYWORDS.get(word, word.lower())
    for keyword in keywords:
        if lower == keyword or (
            len(keyword) > 2 < len(lower) and OSA.distance(lower, keyword) == 1
        ):
            return keyword
    return None
