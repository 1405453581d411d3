"""A bug of toolgun's costs one rule or one file, and is reported."""

import pytest
from msgspec.structs import replace

from tests.e2e.clients import write
from tests.faults.bugs import BAD, BOTH, FILES, GOOD, failing
from tests.glua.fixture import load
from toolgun_glua.rules import registry
from toolgun_glua.settings import comments, verdict
from toolgun_glua.summary import build


def rules(workspace, name):
    found = workspace.findings(workspace.roots[0] / name)
    assert all("KeyError('a bug')" in it.message for it in found if it.rule == "internal-error")
    return [it.rule for it in found]


def is_bad(check):
    return check.source.path.name == "bad.lua"


def test_in_a_rule(tmp_path, monkeypatch):
    rule = registry.RULES["wrong-realm"]
    broken = replace(rule, on_file=failing(rule.on_file, is_bad))
    monkeypatch.setitem(registry.RULES, rule.name, broken)
    workspace = load(write(tmp_path, FILES))
    assert rules(workspace, BAD) == ["internal-error", "undefined-global"]
    assert rules(workspace, GOOD) == BOTH


@pytest.mark.parametrize(
    ("module", "name", "when"),
    [
        (build, "parse", lambda text: "cursed" in text),
        (build.traffic, "extract", lambda walker: "cursed" in walker.tree.tokens.text),
        (comments, "read", lambda tokens: "cursed" in tokens.text),
        (registry.syntax_error, "foreign_file_note", is_bad),
        (verdict, "apply", lambda found, check, policy: is_bad(check)),
    ],
)
def test_in_reading_or_judging_a_file(tmp_path, monkeypatch, module, name, when):
    monkeypatch.setattr(module, name, failing(getattr(module, name), when))
    workspace = load(write(tmp_path, FILES))
    assert rules(workspace, BAD) == ["internal-error"]
    assert rules(workspace, GOOD) == BOTH
