"""A bug of toolgun's costs one rule, one file or one request, and is reported."""

import pytest
from msgspec.structs import replace
from pygls.exceptions import JsonRpcException

from tests.e2e.clients import eventually, write
from tests.glua.fixture import load
from tests.lsp.conftest import connect, root, services  # noqa: F401
from toolgun_glua.rules import registry
from toolgun_glua.settings import comments, verdict
from toolgun_glua.summary import build
from toolgun_lsp.features import diagnostics, hover

BAD, GOOD = "lua/autorun/server/bad.lua", "lua/autorun/server/good.lua"
CODE = "prnit(1)\nLocalPlayer()\n"
FILES = {BAD: f"-- cursed\n{CODE}", GOOD: CODE}
BOTH = ["undefined-global", "wrong-realm"]


def failing(function, when):
    def instead(*arguments, **options):
        if when(*arguments):
            raise KeyError("a bug")
        return function(*arguments, **options)

    return instead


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


async def test_in_one_of_the_editor_s_requests(root, connect, monkeypatch, caplog):  # noqa: F811
    broken = failing(hover.hover, lambda workspace, path, offset: path.name == "bad.lua")
    monkeypatch.setattr(hover, "hover", broken)
    write(root, FILES)
    editor = await connect()
    editor.open(BAD)
    editor.open(GOOD)
    with pytest.raises(JsonRpcException, match="a bug"):
        await editor.hover(BAD, 2, 2)
    assert "a bug" in caplog.text
    assert "LocalPlayer" in await editor.hover(GOOD, 1, 2)
    await editor.shows(BAD, *BOTH)


async def test_in_a_round_of_diagnostics(root, connect, monkeypatch, caplog):  # noqa: F811
    def cursed(self, documents, *_):
        return any("cursed" in it.text for it in documents.values())

    broken = failing(diagnostics._Publisher._closed_files, cursed)
    monkeypatch.setattr(diagnostics._Publisher, "_closed_files", broken)
    write(root, FILES)
    editor = await connect()
    editor.open(BAD)
    await eventually(lambda: "a bug" in caplog.text)
    editor.edit(BAD, "prnit()")
    await editor.shows(BAD, "undefined-global")
    await editor.shows(GOOD, *BOTH)
