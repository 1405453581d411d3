"""Read the settings that an addon already has for LuaLS, GLuaLS and glualint.

The files are not ours, so what cannot be used is passed over, and never fails a check.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

import pyjson5

from toolgun_glua.findings import Finding
from toolgun_glua.rules import invalid_settings
from toolgun_glua.settings.model import Globs, Settings
from toolgun_glua.settings.rule_names import disabled_with
from toolgun_glua.text import LineIndex, portable, printable

_ANY_RUN: Final = re.compile(r"(?:\.|[%\\][awdu]|\[[^\]]*\])[*+-]")


def read(settings: Settings) -> None:
    if not settings.text.strip():
        return
    try:
        document = pyjson5.decode(portable(settings.text))
    except pyjson5.Json5Exception as error:
        near = re.search(r"near (\d+)", error.message or "")
        at = min(int(near[1]), len(settings.text)) - 1 if near else 0
        line = LineIndex(settings.text).position(max(at, 0))[0] + 1
        note_unusable(settings, f"It is not valid JSON, near line {line}.", max(at, 0))
        return
    values = dict(_flattened(document, ""))

    def strings(*keys: str) -> list[str]:
        lists = (value for key in keys if isinstance(value := values.get(key), list))
        return [it for value in lists for it in value if isinstance(it, str) and it]

    settings.globals += strings("diagnostics.globals")
    settings.globals += filter(None, map(_as_wildcard, strings("diagnostics.globalsRegex")))
    settings.rules |= dict.fromkeys(
        sorted(disabled_with(set(strings("diagnostics.disable")))), "off"
    )
    for written in strings("workspace.library"):
        written = written.replace("${workspaceFolder}", ".")
        # `${addons}` and `${3rd}` lead to LuaLS's own descriptions of an engine.
        if "${" not in written:
            with suppress(ValueError):
                settings.add_library(written)
    for pattern in strings("workspace.ignoreDir", "workspace.ignoreGlobs", "lint_ignoreFiles"):
        with suppress(ValueError):
            settings.exclude.append(Globs([pattern]))


def note_unusable(settings: Settings, cause: str, at: int = 0) -> None:
    message = printable(f"The settings in this file are not used. {cause}")
    settings.problems.append(Finding(at, at, invalid_settings.RULE.name, "info", message))


def _flattened(value: object, prefix: str) -> Iterator[tuple[str, object]]:
    """Keys may be nested or dotted, with or without the editor's `Lua.` before them."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, f"{prefix}{key}.")
    else:
        yield prefix[:-1].removeprefix("Lua."), value


def _as_wildcard(expression: str) -> str:
    """`^TEAM_.+$` as `TEAM_*`. A workspace's own expression is never run: it might not finish."""
    body = _ANY_RUN.sub("*", expression.removeprefix("^").removesuffix("$"))
    if not re.fullmatch(r"[\w*]*\w[\w*]*", body):
        return ""
    return "*" * (expression[0] != "^") + body + "*" * (expression[-1] != "$")
