"""Headless Neovim, with the settings of the manual."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.clients import write
from tests.editors.programs import REPOSITORY, editor
from toolgun.setup import clients

SCRIPT = """
vim.cmd.edit("other/init.lua")
local other = vim.api.nvim_get_current_buf()
vim.cmd.edit("addon/lua/autorun/server/a.lua")
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostics")
local found = vim.diagnostic.get(0)[1]

local function ask(method, line, character)
  local params = {
    textDocument = vim.lsp.util.make_text_document_params(),
    position = { line = line, character = character },
  }
  local _, answer = next(vim.lsp.buf_request_sync(0, method, params, 60000))
  return answer.result
end
local hover = ask("textDocument/hover", 1, 7).contents.value
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "net.Broad" })
local items = ask("textDocument/completion", 2, 9).items
io.write(vim.json.encode({
  diagnostic = { found.code, found.lnum, found.col },
  hover = hover,
  labels = vim.tbl_map(function(item) return item.label end, items),
  clients_elsewhere = #vim.lsp.get_clients({ bufnr = other }),
}))
"""


def documented():
    manual = (REPOSITORY / "docs/editors.md").read_text("utf-8")
    return re.search(r"```lua\n(vim\.lsp\.config.*?)```", manual, re.DOTALL)[1]


def test_the_manual_shows_what_setup_prints():
    assert documented() == clients.neovim(["toolgun"])


@pytest.mark.heavy
@pytest.mark.timeout(600)
def test_diagnostics_hover_and_completion(tmp_path):
    files = {
        "init.lua": documented(),
        "script.lua": SCRIPT,
        "addon/lua/autorun/server/a.lua": 'print("é🔧", LocalPlayer())\nprint(CurTime())\n',
        "other/init.lua": "",
    }
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        **{f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")},
    }
    command = [editor("nvim"), "--headless", "-u", "init.lua", "-l", "script.lua"]
    seen = json.loads(subprocess.check_output(command, cwd=write(tmp_path, files), env=environment))
    assert seen["diagnostic"] == ["wrong-realm", 0, len('print("é🔧", '.encode())]
    assert "CurTime()" in seen["hover"]
    assert "Broadcast" in seen["labels"]
    assert seen["clients_elsewhere"] == 0
