"""`toolgun serve`. The tests share one game and one workspace's process."""

import asyncio
import json
import sys
import time
from types import SimpleNamespace

import httpx
import mcp_types
import psutil
import pytest
import pytest_asyncio
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from tests.e2e.clients import PATIENCE, agent, eventually, records, write
from tests.network.support import serving
from tests.packages.support import User
from tests.standin.control import StandinGame
from tests.support import isolate
from toolgun import home
from toolgun.cli import main
from toolgun.network.token import load_token

pytestmark = pytest.mark.asyncio(loop_scope="module")
both_eras = pytest.mark.parametrize("mode", ["auto", "legacy"])
CLIENT = {"protocolVersion": "2025-11-25", "capabilities": {}}
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": CLIENT | {"clientInfo": {"name": "test", "version": "1"}},
}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(tmp_path_factory):
    folder, root = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("addon")
    with pytest.MonkeyPatch.context() as patch, StandinGame(folder) as game:
        isolate(patch, folder)
        async with serving(root) as served, httpx.AsyncClient(trust_env=False) as http:
            yield SimpleNamespace(home=folder, root=root, game=game, served=served, http=http)


@pytest.fixture
def toolgun_home(world):
    return world.home


def socket_of(served, query=None):
    query = f"?secret={served.token}" if query is None else query
    return connect(f"ws://127.0.0.1:{served.port}/ws/{query}", proxy=None)


async def line_with(socket, text):
    while text not in (message := await asyncio.wait_for(socket.recv(), PATIENCE)):
        pass
    return json.loads(message)


def listening(pid):
    found = psutil.Process(pid).net_connections()
    return {tuple(it.laddr) for it in found if it.status == psutil.CONN_LISTEN}


@both_eras
async def test_an_agent_works_over_http(world, mode):
    user, progress = User("decline"), []

    async def note(*values):
        progress.append(values)

    async with world.served.agent(mode=mode, elicitation_callback=user) as ai:
        await ai.call("lua_exec", realm="server", code=f"SEEN = {mode!r}")
        assert world.game.eval("server", "return SEEN") == mode
        assert "declined" in await ai.fail("console_exec", cmd="bind x kill")
        job = {"code": "job:progress(1, 2) job:frames(40)"}
        await ai.client.call_tool("lua_job", job, progress_callback=note)
    assert len(user.asked) == 1
    assert progress[0][:2] == (1, 2)


async def test_sessions_are_connections_of_their_own(world):
    def session(name):
        info = mcp_types.Implementation(name=name, version="1")
        return world.served.agent(mode="legacy", client_info=info)

    async with session("one") as one:
        async with session("two") as two:
            await two.tools()
            assert "agent (one, you), agent (two)" in await one.call("status")
        assert "(two)" not in await one.call("status")
    stale = world.served.headers | ACCEPT | {"Mcp-Session-Id": "gone"}
    reply = await world.http.post(world.served.url, json=INITIALIZE, headers=stale)
    assert reply.status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer"}, 401),
        ({"Authorization": "Bearer " + "0" * 64}, 401),
        ({"Authorization": b"Bearer \xe9"}, 401),
        ({"Host": "evil.example"}, 421),
        ({"Host": "localhost.evil.example:80"}, 421),
        ({"Host": "localhost:80@evil.example"}, 421),
        ({"Origin": "https://evil.example"}, 403),
        ({"Origin": "http://127.0.0.1.evil.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9999", "Origin": "http://localhost:3000"}, None),
    ],
)
async def test_each_guard_on_both_endpoints(world, headers, status):
    served = world.served
    headers = {name: it for name, it in (served.headers | headers).items() if it is not None}
    reply = await world.http.post(served.url, json=INITIALIZE, headers=ACCEPT | headers)
    assert reply.status_code == (status or 200)
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
    address = served.url.replace("/mcp", "/ws/")
    async with world.http.stream("GET", address, headers=upgrade | headers) as reply:
        assert reply.status_code == (status or 101)


async def test_only_a_websocket_takes_the_token_in_its_address(world):
    served = world.served
    reply = await world.http.post(f"{served.url}?secret={served.token}", json=INITIALIZE)
    assert reply.status_code == 401
    with pytest.raises(InvalidStatus, match="401"):
        await socket_of(served, "?secret=wrong")


async def test_the_websocket_console(world):
    world.game.eval("server", 'print("said before")')
    async with socket_of(world.served) as socket:
        world.game.eval("server", 'MsgC(Color(1, 2, 3), "in ", Color(4, 5, 6), "colour\\n")')
        line = await line_with(socket, "Time")
        assert line["Data"] == [
            {"Color": {"R": 1, "G": 2, "B": 3, "A": 255}, "Text": "in "},
            {"Color": {"R": 4, "G": 5, "B": 6, "A": 255}, "Text": "colour\n"},
        ]
        assert isinstance(line["Time"], int)
        assert line["Time"] == pytest.approx(time.time(), abs=3600)
        await socket.send("hostname socketed; echo done-now")
        await line_with(socket, "done-now")
        assert world.game.eval("server", "return GetHostName()") == "socketed"
        await socket.send("connect 192.0.2.1")
        await line_with(socket, "forbidden: ")
        await socket.send(b"binary")
        await line_with(socket, "text message")


async def test_read_only_holds_on_both_and_the_port_closes_with_the_command(world):
    (record,) = records()
    before = listening(record.pid)
    async with serving(world.root, "--read-only") as served:
        assert listening(record.pid) - before == {("127.0.0.1", served.port)}
        for mode in ("auto", "legacy"):
            async with served.agent(mode=mode) as ai:
                assert "--read-only" in await ai.fail("lua_exec", realm="server", code="X = 1")
        socket = await socket_of(served)
        await socket.send("hostname changed")
        await line_with(socket, "--read-only")
        assert world.game.eval("server", "return GetHostName()") != "changed"
    await socket.wait_closed()
    await eventually(lambda: listening(record.pid) == before)


async def test_a_workspace_cannot_turn_it_on(world, tmp_path):
    write(tmp_path, {"toolgun.toml": "serve = true\nport = 27512\n[network]\nenabled = true\n"})
    known = records()
    async with agent(tmp_path) as ai:
        await ai.call("lua_check")
        (record,) = set(records()) - set(known)
        assert listening(record.pid) == {("127.0.0.1", record.port)}


async def test_it_outlives_the_workspaces_process(world, tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLGUN_HOME", str(tmp_path / "home"))
    async with serving(tmp_path) as served:
        (first,) = records()
        psutil.Process(first.pid).kill()
        second = await eventually(lambda: next(iter(set(records()) - {first}), None))
        await eventually(lambda: ("127.0.0.1", served.port) in listening(second.pid))
        async with served.agent() as ai:
            assert "syntax-error" in await ai.call("lua_check", code="local = 1")


async def test_a_port_in_use_is_named(world, capsys):
    words = ["serve", "--root", str(world.root), "--port", str(world.served.port)]
    assert await asyncio.to_thread(main, words) == 2
    assert f"Cannot listen on port {world.served.port}" in capsys.readouterr().err


async def test_nothing_so_far_has_reached_the_log(world):
    logs = [log.read_text() for log in home.state("processes").glob("*.log")]
    assert logs
    assert not [line for log in logs for line in log.splitlines() if "wiki" not in line.lower()]


async def test_the_token_is_private_and_lasts_until_renewed(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TOOLGUN_HOME", str(tmp_path))
    first, file = load_token(), home.state("network") / "token.json"
    assert main(["serve", "--token"]) == main(["serve", "--token", "--new-token"]) == 0
    assert capsys.readouterr().out.split() == [first, load_token()]
    assert load_token() != first
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0
    file.write_text('{"version": 1, "token": ""}')
    assert len(load_token()) == 64
