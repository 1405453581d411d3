"""Add settings to a client's file."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolgun.errors import ToolgunError
from toolgun.setup import jsonc, toml
from toolgun_glua.saving import replace_users_file

Settings = Mapping[tuple[str, ...], Mapping[str, object]]
"""By the path of each table, values that only make sense together."""


@dataclass
class Outcome:
    text: str
    kept: list[str] = field(default_factory=list)
    """The tables that hold other values, and were left alone."""
    changed: bool = False


def merged(name: str, text: str, settings: Settings, *, replace: bool = False) -> Outcome:
    """Raises ValueError for text that is not in the format of a file of that name."""
    syntax = toml if name.endswith(".toml") else jsonc
    held, outcome = syntax.load(text), Outcome(text)
    for path, wanted in settings.items():
        table = _table(held, path)
        if not replace and any(table.get(key, value) != value for key, value in wanted.items()):
            outcome.kept.append(".".join(path))
            continue
        for key, value in wanted.items():
            if table.get(key) != value:
                outcome.text = syntax.with_value(outcome.text, (*path, key), value)
                outcome.changed = True
    return outcome


def _table(values: dict[str, Any], path: tuple[str, ...]) -> dict[str, Any]:
    for key in path:
        values = values.get(key, {})
        if not isinstance(values, dict):
            raise ValueError(f"{key} should hold keys and values")
    return values


def update(file: Path, settings: Settings, *, replace: bool) -> Outcome:
    try:
        content = file.read_bytes() if file.exists() else b""
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ValueError("it is UTF-16, and clients read UTF-8")
        encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        text = content.decode(encoding)
        is_crlf = "\r\n" in text and not re.search(r"(?<!\r)\n", text)
        newline = "\r\n" if is_crlf else "\n"
        outcome = merged(file.name, text.replace(newline, "\n"), settings, replace=replace)
        if outcome.changed:
            file.parent.mkdir(exist_ok=True)
            replace_users_file(file, outcome.text.replace("\n", newline).encode(encoding))
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ToolgunError(
            f"{file} is unchanged: {cause}. Mend it, or add what --print shows by hand."
        ) from error
    return outcome
