"""An editor sees what an agent does to the game."""

from tests.e2e.clients import agent, editor, eventually, write
from tests.lsp.live import LiveEditor
from tests.standin.control import StandinGame

FILE = "lua/autorun/server/shop.lua"


async def test_an_agent_s_calls_and_errors_reach_the_editor(tmp_path, toolgun_home):
    root = write(tmp_path / "my addon é", {FILE: "function Buy(item)\n\treturn item.name\nend\n"})
    live, options = LiveEditor(), {"toolgun": {"live": True}}
    with StandinGame(toolgun_home, addons=[root]):
        async with editor(root, options=options, prepare=live.attach), agent(root) as ai:
            await live.sees_game()
            await ai.fail("lua_exec", realm="server", code="Buy()")
            await live.shows_errors(FILE, 1, saying="(server, 1 time)")
            (call,) = await eventually(lambda: live.calls)
            assert (call.client, call.tool, call.arguments.code) == ("mcp", "lua_exec", "Buy()")

            write(root, {FILE: "\n\nfunction Buy()\n\terror('sold out')\nend\n"})
            await ai.call("lua_reload", path=FILE)
            await live.shows_errors(FILE)
            await ai.call("lua_exec", realm="server", code="timer.Simple(0, Buy)")
            await live.shows_errors(FILE, 3, saying="sold out")

            assert (await live.command("toolgun.call", tool="status"))["ok"]
            assert [it.tool for it in live.calls] == ["lua_exec", "lua_reload", "lua_exec"]
