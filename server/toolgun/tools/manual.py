"""docs/tools.md, which scripts/generate-docs writes."""

import json
from collections.abc import Iterator
from typing import Any, Final

from toolgun.tools import TOOLSETS
from toolgun.tools.catalog import Catalog
from toolgun.tools.declare import Tool
from toolgun.tools.prompts import PROMPTS

_OPENING: Final = """\
# Tools

<!-- Written by scripts/generate-docs from server/toolgun/tools/. Edit the tools there. -->

Every tool, as [agents](agents.md) and `toolgun call` see it. `--read-only` offers only those marked
read-only. A tool that has `instance` takes a game's id when several are running.

| Toolset | Tools |
| --- | --- |"""
_BOUNDS: Final = {"exclusiveMinimum": ">", "minimum": "≥", "maximum": "≤"}


def tools_page() -> str:
    return "\n".join(_lines(Catalog.load())) + "\n"


def _lines(catalog: Catalog) -> Iterator[str]:
    sets = {name: [it for it in catalog.tools.values() if it.toolset == name] for name in TOOLSETS}
    yield _OPENING
    for name, tools in sets.items():
        yield _row(f"`{name}`", ", ".join(f"[{it.name}](#{it.name})" for it in tools))
    for name, tools in sets.items():
        yield f"\n## Toolset {name}"
        for tool in tools:
            yield from _section(tool)
    yield "\n## Resources\n\n| Address | Holds |\n| --- | --- |"
    yield from (_row(f"`{it.uri}`", it.description) for it in catalog.resources.values())
    yield "\n## Prompts\n\n| Prompt | Arguments | Does |\n| --- | --- | --- |"
    for prompt in PROMPTS:
        names = (f"`{it.name}{'' if it.default is None else '?'}`" for it in prompt.arguments)
        yield _row(f"`{prompt.name}`", ", ".join(names), prompt.description)


def _section(tool: Tool[Any]) -> Iterator[str]:
    arguments = dict(tool.schema["properties"])
    effect = "may change things" if tool.destructive else "not destructive"
    notes = (
        "read-only" if tool.read_only else effect,
        "safe to repeat" * (tool.idempotent and not tool.read_only),
        "can reach beyond this machine" * tool.open_world,
        "has `instance`" * bool(arguments.pop("instance", None)),
    )
    yield f"\n### {tool.name}\n\n{tool.description}\n"
    yield f"*{'; '.join(filter(None, notes)).capitalize()}.*"
    if "instance" in tool.schema.get("required", ()):
        arguments["instance"] = tool.schema["properties"]["instance"]
    if arguments:
        yield "\n| Argument | Type | Default | Meaning |\n| --- | --- | --- | --- |"
    for name, schema in arguments.items():
        default = f"`{json.dumps(schema['default'])}`" if "default" in schema else ""
        default = "required" if name in tool.schema.get("required", ()) else default
        yield _row(f"`{name}`", _type(schema), default, schema.get("description", ""))


def _type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if isinstance(schema.get("items"), dict):
        fixed = schema.get("minItems") if schema.get("minItems") == schema.get("maxItems") else None
        return (
            f"{fixed} × {_type(schema['items'])}" if fixed else f"list of {_type(schema['items'])}"
        )
    if "properties" in schema:
        needed = schema.get("required", ())
        return f"`{{{', '.join(it + '?' * (it not in needed) for it in schema['properties'])}}}`"
    bounds = ", ".join(f"{sign} {schema[key]:g}" for key, sign in _BOUNDS.items() if key in schema)
    return f"{schema.get('type', 'any')} {bounds}".strip()


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
