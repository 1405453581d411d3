"""Set one value in TOML, comments kept. In `[[language]]`, a path goes by each table's `name`."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import tomlkit

_NAMED = "language"


def load(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    values = tomlkit.parse(text).unwrap()
    listed = values.get(_NAMED, [])
    if not isinstance(listed, list) or not all(isinstance(it, dict) for it in listed):
        raise ValueError(f"{_NAMED} is not an array of tables")
    return {**values, _NAMED: {str(it.get("name")): it for it in reversed(listed)}}


def with_value(text: str, path: Sequence[str], value: object) -> str:
    """The text must load, and what it has along the path must be tables."""
    section, name, key = path
    is_new = name not in load(text).get(section, {})
    if is_new:
        added = [{"name": name, key: value}] if section == _NAMED else {name: {key: value}}
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        extended = text + gap + tomlkit.dumps({section: added})
        # A section that is written inline cannot be continued further down.
        with suppress(ValueError):
            tomllib.loads(extended)
            return extended
    document: Any = tomlkit.parse(text)
    if section == _NAMED:
        if is_new:
            document[section].append({"name": name})
        table = next(it for it in document[section] if it.get("name") == name)
    else:
        table = document[section].setdefault(name, {})
    table[key] = value
    return tomlkit.dumps(document)
