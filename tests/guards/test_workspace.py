"""A stranger's workspace is safe to open."""

import json

from tests.e2e.clients import agent, editor, write


async def test_opening_a_workspace_runs_nothing_of_it(tmp_path):
    mark = tmp_path / "ran"
    python = f"open({str(mark)!r}, 'w')"
    lua = f"io.open({json.dumps(str(mark))}, 'w')"
    modules = ("sitecustomize", "msgspec", "json", "toolgun/__init__", "toolgun/__main__", "mcp")
    files = {f"{name}.py": python for name in modules}
    files |= {
        ".luacheckrc": lua,
        "lua/autorun/a.lua": lua + "\nprint(CurTiem())",
        "plugin.lua": lua,
    }
    files[".luarc.json"] = '{"runtime.plugin": "plugin.lua"}'
    root = write(tmp_path / "addon", files)
    async with editor(root) as ide, agent(root) as ai:
        ide.open("lua/autorun/a.lua")
        assert "print" in await ide.hover("lua/autorun/a.lua", 1, 1)
        assert "CurTime" in await ai.call("lua_check")
    assert not mark.exists()
