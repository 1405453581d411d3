"""A bug in one feature is logged, and the others go on."""

import pytest
from pygls.exceptions import JsonRpcException

from tests.e2e.clients import eventually, write
from tests.faults.bugs import BAD, BOTH, FILES, GOOD, failing
from toolgun_lsp.features import diagnostics, hover


async def test_in_one_of_the_editor_s_requests(root, connect, monkeypatch, caplog):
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


async def test_in_a_round_of_diagnostics(root, connect, monkeypatch, caplog):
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
