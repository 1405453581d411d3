import asyncio
import re

import pytest
import pytest_asyncio
from lsprotocol import types

from tests.e2e.clients import editor, eventually
from tests.lsp.live import LiveEditor
from tests.running.world import world_of
from toolgun.game.games import Games

pytestmark = pytest.mark.asyncio(loop_scope="module")

FILE = "lua/autorun/kit.lua"
SOURCE = """\
hook.Add("Think", "slow", function()
    local till = SysTime() + (Slow and 0.002 or 0) while SysTime() < till do end
end)
hook.Add("Think", "quick", function() if Each then Each() end end)
hook.Add("KitAsk", "answers", function(n)
    if n == "fail" then error("no") end
    if n == "nest" then hook.Run("KitAsk", 1) end
    if n == 2 then return false, "why" end
end)
if SERVER then for _, name in ipairs({ "Kit.Short", "Kit.Whole", "Kit.Lost" }) do
    util.AddNetworkString(name)
end end
net.Receive("Kit.Short", function() Got = net.ReadUInt(8) end)
net.Receive("Kit.Whole", function() net.ReadString() end)
hook.Add("Initialize", "kit", function() function GAMEMODE:KitAsk() end end)
"""
CRATE = 'AddCSLuaFile() ENT.Type = "anim"'
# Every function that a tool may wrap, by identity, in the order of its table.
WRAPPABLE = """
local all = {}
local function add(owner) for key, value in pairs(owner) do
    all[#all + 1] = tostring(key) .. (isfunction(value) and tostring(value) or "")
end end
for _, hooks in SortedPairs(hook.GetTable()) do add(hooks) end
add(GAMEMODE) add(net) add(net.Receivers)
return table.Count(hook.GetTable()) .. table.concat(all, " ")
"""
WRAPPED = "debug.getinfo(hook.GetTable().KitAsk.answers).short_src:find('detour')"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def world(tmp_path_factory):
    async with world_of(
        tmp_path_factory, {FILE: SOURCE, "lua/entities/kit_crate.lua": CRATE}
    ) as world:
        yield world


@pytest.fixture
def toolgun_home(world):
    return world.home


@pytest.fixture(autouse=True)
def restores_exactly(world):
    before = [world.listen.eval(it, WRAPPABLE) for it in ("server", "client")]
    yield
    world.listen.eval("server", "Each, Slow = nil")
    assert [world.listen.eval(it, WRAPPABLE) for it in ("server", "client")] == before


async def wrapped(world, realm="server", condition=WRAPPED):
    await eventually(lambda: world.listen.eval(realm, f"return {condition}"))


@pytest.mark.parametrize("tool", ["hook_list", "hook_trace", "perf_hook_cost"])
async def test_an_event_in_the_wrong_case_is_named(world, tool):
    assert "Did you mean KitAsk?" in await world.fail(tool, event="kitask")


async def test_hooks_are_listed_at_their_lines(world):
    listed = (await world.call("hook_list", filter="kit.lua")).splitlines()
    assert listed[1] == "4 hooks."
    assert f"Think quick at {FILE}:4" in listed
    assert (await world.call("hook_list", event="KitAsk", realm="client")).splitlines()[2:] == [
        f"KitAsk answers at {FILE}:5",
        f"KitAsk (gamemode) at {FILE}:15",
    ]
    assert (await world.call("hook_list", filter="kit.lua", limit=1)).endswith("and 3 more.")


async def test_a_trace_sees_answers_errors_and_nested_calls(world):
    tracing = asyncio.create_task(world.call("hook_trace", event="KitAsk", max_calls=6))
    await wrapped(world)
    assert f"answers at {FILE}:5" in await world.call("hook_list", event="KitAsk")
    code = """hook.Run("KitAsk", 1) hook.Run("KitAsk", 1) pcall(hook.Run, "KitAsk", "fail")
    hook.Run("KitAsk", "nest") return hook.Run("KitAsk", 2, { a = Vector(1, 2, 3) })"""
    assert world.listen.eval("server", code)[:2] == (False, "why")
    assert [re.sub(r"^[\d.]+ s", "", it) for it in (await tracing).splitlines()[4:]] == [
        ", 2 times: KitAsk(1) ran answers, (gamemode)",
        ': KitAsk("fail") ran answers raised an error',
        ': KitAsk("nest") ran answers, (gamemode)',
        ": KitAsk(1) ran answers, (gamemode)",
        ': KitAsk(2, { a = Vector(1, 2, 3) }) ran answers returned false, "why"',
    ]


async def test_an_event_without_hooks_is_traced(world):
    world.listen.eval("server", "Each = function() hook.Run('KitNobody', 7) end")
    assert "3 times: KitNobody(7) ran no hook" in await world.call(
        "hook_trace", event="KitNobody", max_calls=3
    )


async def test_overlapping_watches_end_in_any_order(world):
    first = asyncio.create_task(world.call("hook_trace", event="KitAsk", max_calls=1))
    await wrapped(world)
    world.listen.eval("server", "Under = hook.GetTable().KitAsk.answers")
    second = asyncio.create_task(world.call("hook_trace", event="KitAsk", max_calls=2))
    await wrapped(world, condition="hook.GetTable().KitAsk.answers ~= Under")
    world.listen.eval("server", "hook.Run('KitAsk', 2)")
    assert "1 call of" in await first
    world.listen.eval("server", "hook.Run('KitAsk', 2)")
    assert "2 calls of" in await second


async def test_what_the_game_changes_meanwhile_stays(world):
    world.listen.eval("server", "Old = hook.GetTable().KitAsk.answers")
    tracing = asyncio.create_task(world.call("hook_trace", event="KitAsk", max_calls=1))
    await wrapped(world)
    world.listen.eval("server", "New = function() end hook.Add('KitAsk', 'answers', New)")
    await wrapped(world)
    world.listen.eval("server", "hook.Run('KitAsk')")
    await tracing
    assert world.listen.eval("server", "return hook.GetTable().KitAsk.answers == New")
    world.listen.eval("server", "hook.Add('KitAsk', 'answers', Old)")


@pytest.mark.parametrize("ending", ["cancel", "lost link"])
@pytest.mark.parametrize(
    ("handler", "condition"),
    [("hook_cost", WRAPPED), ("net_trace", "debug.getinfo(net.Start).what ~= 'C'")],
)
async def test_a_watch_that_is_cut_off_unwraps(world, handler, condition, ending):
    games = Games()
    game = await games.choose(world.game)
    watching = asyncio.create_task(game.call("server", handler, {"seconds": 100}))
    await wrapped(world, condition=condition)
    if ending == "cancel":
        watching.cancel()
    else:
        await game.close()
    await wrapped(world, condition=f"not ({condition})")
    await asyncio.gather(watching, games.close(), return_exceptions=True)


async def test_ulib_s_table_is_wrapped_and_a_hidden_one_is_refused(world):
    replace = """Stock = hook
    local held = {}
    hook = { GetTable = function() return {} end }
    function hook.Add(e, n, f) held[e] = held[e] or { [0] = {} } held[e][0][n] = { fn = f } end
    function hook.Remove(e, n) held[e][0][n] = nil end
    function hook.Call(e, ...)
        for _, it in pairs(held[e] and held[e][0] or {}) do it.fn() end
        return Stock.Call(e, ...)
    end
    Held = held hook.Add("Think", "first", function() end)"""
    world.listen.eval("server", replace)
    try:
        assert "cannot be wrapped" in await world.fail("perf_hook_cost", duration_s=0.01)
        world.listen.eval("server", "function hook.GetULibTable() return Held end")
        assert "Think first at eval" in await world.call("perf_hook_cost", duration_s=0.05)
    finally:
        world.listen.eval("server", "hook = Stock")


async def test_costs_are_ranked_and_shown_as_lenses(world):
    live = LiveEditor()
    async with editor(world.root, prepare=live.attach):
        live.open(FILE)
        world.listen.eval("server", "Slow = true")
        reply = (await world.call("perf_hook_cost", duration_s=0.1)).splitlines()
        frames = int(re.search(r"in (\d+) frames", reply[1])[1])
        (slow,) = [it for it in reply if it.startswith(f"Think slow at {FILE}:1: ")]
        each, calls = re.search(r": ([\d.]+) ms a frame .*, (\d+) call", slow).groups()
        # The hook spins for 2 ms, so it cannot have taken less.
        assert float(each) * frames >= 1.99 * int(calls) > 0
        costs = [float(re.search(r": ([\d.]+) ms", it)[1]) for it in reply[2:]]
        assert costs == sorted(costs, reverse=True)

        async def cost_lenses():
            params = types.CodeLensParams(live.named(FILE))
            found = await live.client.text_document_code_lens_async(params)
            return {it.range.start.line: it.command for it in found if "ms a" in it.command.title}

        lenses = await eventually(cost_lenses)
        assert sorted(lenses) == [0, 3]
        assert lenses[0].title == "Think (server): " + slow.partition(": ")[2]
        assert lenses[0].arguments[0]["arguments"] == {"event": "Think", "realm": "server"}
        live.edit(FILE, "\n\n" + SOURCE.replace('"quick"', '"other"'))
        assert sorted(await cost_lenses()) == [2]


async def test_a_snapshot_counts_what_is_there(world):
    world.listen.eval("server", "for _ = 1, 7 do ents.Create('kit_crate'):Spawn() end")
    world.listen.eval("server", "Each = function() Junk = string.rep('x', 9999) .. SysTime() end")
    reply = await world.call("perf_snapshot", duration_s=0.1)
    server, client = reply.split("\nclient: ")
    assert "Most: 7 kit_crate" in server
    assert "Players: 1, " in client
    assert int(re.search(r"allocating (\d+) KB/s", server)[1]) > 0
    assert "client" not in await world.call("perf_snapshot", duration_s=0.01, instance=world.srcds)


async def test_net_messages_are_counted_on_both_sides(world):
    traces = [
        asyncio.create_task(world.call("net_trace", realm=it, duration_s=1))
        for it in ("server", "client")
    ]
    for realm in ("server", "client"):
        await wrapped(world, realm, "debug.getinfo(net.Start).what ~= 'C'")
    send = """for i = 1, 2 do net.Start("Kit.Short") net.WriteUInt(5, 8 + i) net.Broadcast() end
    net.Start("Kit.Whole") net.WriteString("abc") net.Send(player.GetAll())
    net.Start("Kit.Lost") net.WriteBool(true) net.Broadcast()"""
    world.listen.eval("server", send)
    sent, received = [
        re.sub(r"; [\d.]+/s, \d+ bytes/s", "", it).splitlines()[2:]
        for it in await asyncio.gather(*traces)
    ]
    assert sent == [
        "sent Kit.Whole: 1 message, 32 bits, the largest 32",
        "sent Kit.Short: 2 messages, 19 bits, the largest 10",
        "sent Kit.Lost: 1 message, 1 bit, the largest 1",
    ]
    assert received == [
        f"received Kit.Short at {FILE}:13: 2 messages, 19 bits, the largest 10; "
        "2 left up to 2 bits unread",
        "received Kit.Lost: 1 message, 1 bit, the largest 1; it has no receiver",
        f"received Kit.Whole at {FILE}:14: 1 message, 32 bits, the largest 32",
    ]
    assert world.listen.eval("client", "return Got") == 5
