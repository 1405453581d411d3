"""Findings for programs: JSON, GitHub's workflow commands and SARIF 2.1.0."""

import json
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Final
from urllib.parse import quote

from toolgun.report.model import Located, Spot
from toolgun_glua.rules.registry import RULES


def as_json(findings: Sequence[Located]) -> str:
    rows = [
        json.dumps(
            {
                "path": it.spot.path,
                "line": it.spot.line,
                "column": it.spot.column,
                "end_line": it.spot.end_line,
                "end_column": it.spot.end_column,
                "rule": it.rule,
                "severity": it.severity,
                "message": it.message,
            }
        )
        for it in findings
    ]
    return "[\n" + ",\n".join(rows) + "\n]\n" if rows else "[]\n"


def _command_data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _command_property(text: str) -> str:
    return _command_data(text).replace(":", "%3A").replace(",", "%2C")


def as_github(findings: Sequence[Located]) -> str:
    lines = []
    for it in findings:
        spot = it.spot
        level = it.severity if it.severity in ("error", "warning") else "notice"
        where = f"file={_command_property(PurePath(spot.path).as_posix())},line={spot.line},endLine={spot.end_line}"
        if spot.line == spot.end_line:
            where += f",col={spot.column},endColumn={spot.end_column}"
        lines.append(f"::{level} {where},title={it.rule}::{_command_data(it.message)}\n")
    return "".join(lines)


def _location(spot: Spot) -> dict[str, object]:
    path = PurePath(spot.path)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    region = {
        "startLine": spot.line,
        "startColumn": spot.column,
        "endLine": spot.end_line,
        "endColumn": spot.end_column,
    }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def as_sarif(findings: Sequence[Located]) -> str:
    rules = []
    for rule in RULES.values():
        explanation = (rule.explanation or rule.name).strip()
        rules.append(
            {
                "id": rule.name,
                "shortDescription": {"text": explanation.partition("\n")[0]},
                "help": {"text": explanation, "markdown": explanation},
            }
        )
    results = [
        {
            "ruleId": it.rule,
            "level": it.severity if it.severity in ("error", "warning") else "note",
            "message": {"text": it.message},
            "locations": [_location(it.spot)],
            "relatedLocations": [
                {"id": number, "message": {"text": message}, **_location(spot)}
                for number, (spot, message) in enumerate(it.related)
            ],
        }
        for it in findings
    ]
    run = {
        "tool": {"driver": {"name": "toolgun", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


FORMATS: Final[dict[str, Callable[[Sequence[Located]], str]]] = {
    "json": as_json,
    "github": as_github,
    "sarif": as_sarif,
}
