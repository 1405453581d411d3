"""Set one value in TOML, comments kept. In an array of tables, a path goes by their `name`."""

from collections.abc import Sequence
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
    document = tomlkit.parse(text if text.endswith("\n") or not text else text + "\n")
    node: Any = document
    *parents, last = path
    if parents[0] == _NAMED:
        name = parents[1]
        listed = document.get(_NAMED)
        if listed is None:
            return f"{document.as_string()}\n".lstrip() + tomlkit.dumps(
                {_NAMED: [{"name": name, last: value}]}
            )
        if not any(it.get("name") == name for it in listed):
            listed.append({"name": name})
        node = next(it for it in listed if it.get("name") == name)
    else:
        for key in parents:
            node = node.setdefault(key, {})
    node[last] = value
    return document.as_string()
