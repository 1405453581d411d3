"""The real prompt on a piped keyboard, against a workspace's process and a game."""

import asyncio
import io
from contextlib import asynccontextmanager

import psutil
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from tests.e2e.clients import agent, eventually, records, write
from tests.standin.control import StandinGame
from toolgun import home
from toolgun.cli import main
from toolgun.console import styling
from toolgun.console.messages import AgentCall, Printed
from toolgun.console.terminal import Terminal

PACKAGE = """return { tools = {
    { name = "go", description = "Goes", realm = "server", run = function() WENT = true end } } }
"""


class Screen:
    def __init__(self, keyboard, written):
        self.type = keyboard.send_text
        self._written, self._seen = written, 0

    @property
    def everything(self):
        return self._written.getvalue()

    async def shows(self, text):
        """Wait for text after what was last seen."""
        try:
            await eventually(lambda: text in self.everything[self._seen :])
        except TimeoutError:
            raise AssertionError(f"No {text!r} in {self.everything[self._seen :]!r}") from None
        self._seen = self.everything.index(text, self._seen) + len(text)


@asynccontextmanager
async def console(root):
    written = io.StringIO()
    size, depth = Size(40, 200), ColorDepth.TRUE_COLOR
    output = Vt100_Output(written, lambda: size, default_color_depth=depth, enable_cpr=False)
    with create_pipe_input() as keyboard, create_app_session(keyboard, output):
        running = asyncio.create_task(Terminal(root).run())
        try:
            yield Screen(keyboard, written)
            keyboard.send_text("\x04")
            await running
        finally:
            running.cancel()


async def test_commands_lua_completion_and_history(toolgun_home, tmp_path):
    with StandinGame(toolgun_home) as game:
        game.eval("server", 'MsgC(Color(200, 10, 20), "from before\\n")')
        game.eval("client", "Kit = setmetatable({}, { __index = { Inherited = 77123 } })")
        async with console(tmp_path) as screen:
            await screen.shows("38;2;200;10;20mfrom before")
            screen.type("hostn\t")
            await screen.shows("ame")
            screen.type(" typed\r:server GetHostName():upper()\r")
            await screen.shows('"TYPED"')
            assert game.eval("server", "return GetHostName()") == "typed"
            assert "cvar list" not in screen.everything
            assert "hostname    " not in screen.everything

            screen.type(":client\rKit.inh\t")
            await screen.shows("erited")
            screen.type("\r")
            await screen.shows("77123")
            screen.type('print("fir" .. "st")\x1b\rerror("sec" .. "ond")\r')
            await screen.shows("first")
            await screen.shows("console:2: second")
            screen.type(":console\rconnect 192.0.2.1\r")
            await screen.shows("forbidden")
            screen.type("rcon_password hunter2\r:gmae\r")
            await screen.shows("Did you mean ':game'?")

        assert "hunter2" not in "".join(it.read_text() for it in home.data("history").iterdir())
        async with console(tmp_path) as screen:
            await screen.shows("]")
            screen.type("\x12hostname t")
            await screen.shows("yped")
            screen.type("\x03\x03")


async def test_agents_are_watched_and_packages_allowed(toolgun_home, tmp_path):
    addon = write(tmp_path / "addon", {"lua/toolgun_packages/kit.lua": PACKAGE})
    go = {"package": "kit", "tool": "go"}
    with StandinGame(toolgun_home, dedicated=True, addons=[addon]) as game:
        async with console(addon) as screen, agent(addon) as ai:
            screen.type(":packages\r")
            await screen.shows("kit: not allowed")
            game.freeze()
            call = asyncio.create_task(ai.call("lua_exec", realm="server", code="local marker"))
            await screen.shows("lua_exec")
            await screen.shows("local\x1b[0m marker")
            assert not call.done()
            game.freeze(False)
            await call

            for answer, verdict in (("", "not allowed"), ("yes", "allowed")):
                assert "consent_required" in await ai.fail("package_call", **go)
                screen.type(":allow kit\r")
                await screen.shows("WENT")
                await screen.shows("Type yes")
                screen.type(answer + "\r")
                await screen.shows(f"kit is {verdict}.")
            await ai.call("package_call", **go)
            assert game.eval("server", "return WENT")
            screen.type(":revoke kit\r")
            await screen.shows("kit is not allowed.")
            assert "consent_required" in await ai.fail("package_call", **go)


async def test_it_outlives_the_workspaces_process(toolgun_home, tmp_path):
    with StandinGame(toolgun_home, dedicated=True) as game:
        async with console(tmp_path) as screen:
            screen.type(":server\r1200 + 34\r")
            await screen.shows("1234")
            (record,) = records()
            game.freeze()
            screen.type("5 + 5\r")
            await screen.shows("+")
            psutil.Process(record.pid).kill()
            await screen.shows("Another has started.")
            game.freeze(False)
            screen.type("5600 + 78\r")
            await screen.shows("5678")


def test_foreign_text_cannot_steer_the_terminal():
    nasty = "a\x1b[2J\x9b2J\rb\x07\ud800"
    call = AgentCall(nasty, "lua_exec", {"code": nasty, nasty: [nasty]})
    pieces = styling.agent_call(call, styling.lua_lexer())
    pieces += styling.printed(Printed("", [[((1, 2, 3), nasty)]]))
    assert all(letter.isprintable() or letter == "\n" for _, text in pieces for letter in text)


def test_it_needs_a_terminal(capsys):
    assert main(["console"]) == 2
    assert "needs a terminal" in capsys.readouterr().err
