"""Entities, players and traces, through a real MCP client."""

import json

import pytest

from tests.e2e.clients import agent
from tests.playing.support import CRATE, DRUM, id_in, spawn

pytestmark = pytest.mark.asyncio(loop_scope="module")

SCRIPTS = """
scripted_ents.Register({
    Type = "anim",
    KeyValue = function(self, key, value) self[key] = value end,
    Initialize = function(self) self.at_spawn = self.fuel end,
    AcceptInput = function(self, name, activator, _, value)
        self.got = { name, IsValid(activator), value }
    end,
}, "stove")
weapons.Register({ Primary = { ClipSize = 6, Ammo = "Pistol" } }, "popgun")
"""


async def test_a_prop_is_spawned_as_asked_and_removed(seat):
    more = {"ang": [0, 90, 0], "freeze": True, "keyvalues": {"targetname": "box", "skin": 2}}
    id = await spawn(seat, [100, 0.5, 20], **more)
    state = f"""local e = Entity({id})
        return e:GetModel(), e:GetPos().y, e:GetAngles().y, e:GetName(), e:GetKeyValues().skin,
            e:GetPhysicsObject():IsMotionEnabled()"""
    assert seat.game.eval("server", state) == (CRATE, 0.5, 90, "box", 2, False)
    info = await seat.call("ent_info", id=id)
    assert info.startswith(f'#{id} prop_physics "box" at [100, 0.5, 20] {CRATE}\n')
    assert "physics: 30 kg, frozen" in info
    assert "skin = 2" in info
    assert await seat.call("ent_remove", id=id) == f'Removed #{id} prop_physics "box"'
    assert seat.game.eval("server", f"return Entity({id}) == NULL")
    assert "not_found" in await seat.fail("ent_info", id=id)


async def test_a_spawn_lands_where_the_player_looks(listen):
    await listen.call("player_set", pos=[400, 0, 0])
    id = await spawn(listen, None)
    assert listen.game.eval("server", f"return Entity({id}):GetPos().x") == pytest.approx(480, 0.01)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"class": "nothing"}, "invalid_class"),
        ({"class": "Player"}, "invalid_class"),
        ({"model": "models/none.mdl"}, "not_found"),
        ({}, "engine_error"),
        ({"model": CRATE, "pos": [1e30, 0, 0]}, "invalid_params: pos"),
        ({"model": CRATE, "pos": ["nan", 0, 0]}, "invalid_params: pos"),
        ({"pos": [0, 0]}, "length >= 3"),
    ],
)
async def test_a_bad_spawn_leaves_nothing(listen, arguments, code):
    defaults = {"class": "prop_physics", "instance": listen.id}
    assert code in await listen.ai.fail("ent_spawn", **defaults | arguments)
    listen.game.wait_frames(2)
    assert listen.game.eval("server", "return ents.GetCount()") == 2


async def test_the_world_and_people_stay(listen):
    for id in (0, 1):
        assert "forbidden" in await listen.fail("ent_remove", id=id)
        assert "forbidden" in await listen.fail("ent_fire", id=id, input="Kill")
    assert (await listen.call("ent_info", id=0)).startswith("#0 worldspawn")


async def test_key_values_come_before_the_spawn_and_inputs_arrive(seat):
    seat.game.eval("server", SCRIPTS)
    arguments = {"class": "stove", "pos": [0, 99, 0], "keyvalues": {"fuel": 12345678}}
    id = id_in(await seat.call("ent_spawn", **arguments))
    said = await seat.call("ent_fire", id=id, input="Light", param='a"b')
    assert said == f"Delivered Light to #{id} stove"
    assert seat.game.eval("server", f"return Entity({id}).got") == ["Light", True, 'a"b']
    info = await seat.call("ent_info", id=id)
    assert 'at_spawn = "12345678"' in info
    assert "function" not in info
    assert "Queued" in await seat.call("ent_fire", id=id, input="Kill", delay=0.05)
    seat.game.wait_until("server", f"Entity({id}) == NULL")


async def test_entities_without_an_index_get_ids(seat):
    relay = {"class": "logic_relay", "pos": [0, 0, 0]}
    for name in ("first", "second"):
        await seat.call("ent_spawn", **relay, keyvalues={"targetname": name})
    relays = "ents.FindByClass('logic_relay')"
    assert seat.game.eval("server", f"collectgarbage() return {relays}[2]:EntIndex()") == 0
    id = id_in(await seat.call("ents_find", name="first"))
    await seat.call("ent_fire", id=id, input="Kill")
    seat.game.wait_until("server", f"#{relays} == 1")
    assert seat.game.eval("server", f"return {relays}[1]:GetName()") == "second"
    assert "not_found" in await seat.fail("ent_info", id=id)


async def test_an_error_that_the_engine_catches_is_told(seat):
    script = '{ Type = "anim", Initialize = function() error("wet") end }'
    code = f'scripted_ents.Register({script}, "match")'
    seat.game.eval("server", f"RunString([[{code}]], 'addons/kit/lua/match.lua')")
    match = {"class": "match", "pos": [0, 99, 0]}
    first, again = [await seat.call("ent_spawn", **match) for _ in range(2)]
    assert "match.lua:1: wet" in first
    assert "toolgun/" not in first
    assert "as before" in again
    assert "errors" not in await seat.call("ent_remove", id=id_in(first))


async def test_a_paused_server_is_not_said_to_have_acted(listen):
    id = await spawn(listen, [99, 0, 20])
    listen.game.pause()
    assert "paused" in await listen.call("ent_remove", id=id)
    assert listen.game.eval("server", f"return IsValid(Entity({id}))")


async def test_finding(listen):
    far = await spawn(listen, [300, 0, 20], keyvalues={"targetname": "a.b"})
    near = await spawn(listen, [100, 0, 20], DRUM)

    async def found(**arguments):
        lines = (await listen.call("ents_find", **arguments)).splitlines()
        return [id_in(line) if line[0] == "#" else line for line in lines]

    props = {"class": "PROP_*"}
    assert await found(**props) == await found(**props, realm="client") == [far, near]
    assert await found(**props, near=[0, 0, 0]) == [near, far]
    assert await found(**props, near=[0, 0, 0], radius=200) == [near]
    assert await found(model="*drum*") == [near]
    assert await found(name="a.b") == [far]
    assert await found(name="a") == await found(name="*" * 50 + "x") == ["No entity matches."]
    assert await found(limit=1) == [0, "... (3 more)"]


async def test_a_player_is_changed_and_described(listen):
    listen.game.eval("server", SCRIPTS)
    crate = await spawn(listen, [0, 200, 64])
    changes = {"noclip": True, "god": True, "health": 42, "weapon": "popgun"}
    await listen.call("player_set", pos=[0, 100, 0], ang=[0, 90, 0], **changes)
    listen.game.wait_until("client", "LocalPlayer():EyeAngles().y == 90")
    state = """local p = Entity(1) return p:GetPos().y, p:Health(), p:HasGodMode(),
        p:GetMoveType() == MOVETYPE_NOCLIP, p:GetActiveWeapon():GetClass()"""
    assert listen.game.eval("server", state) == (100, 42, True, True, "popgun")
    listen.game.wait_frames(8)
    text = await listen.call("player_state")
    assert "popgun, clip 6, reserve 0" in text
    assert f"aim: #{crate} prop_physics at [0, 179.97, 64], 80.0 away" in text
    assert text.endswith(f"nearby:\n#{crate} prop_physics at [0, 200, 64] {CRATE}, 119 away")
    await listen.call("player_set", god=False, noclip=False)
    assert listen.game.eval("server", state) == (100, 42, False, False, "popgun")
    for no_weapon in ("stove", "worldspawn"):
        assert "invalid_class" in await listen.fail("player_set", weapon=no_weapon)
    assert "unknown entity type worldspawn" not in listen.game.console()
    listen.game.wait_until("server", "#ents.FindByClass('stove') == 0")
    assert "not a player" in await listen.fail("player_set", id=crate, god=True)


async def test_bots_come_and_go(world):
    seat = world.dedicated
    assert await seat.call("players_list") == "There are no players."
    assert "bots_add" in await seat.fail("player_state")
    assert "no_slots: 8 player slots" in await seat.fail("bots_add", n=9)
    await seat.call("bots_add", n=2, name="Ann")
    assert seat.game.eval("server", "return #player.GetBots(), Entity(2):Nick()") == (2, "Ann2")
    await seat.call("ent_remove", id=1)
    assert await seat.call("players_list") == (
        '#2 player "Ann2" at [0, 0, 0], looking [0, 0, 0], health 100, armor 0, team 1001, bot'
    )


async def test_a_trace_heeds_its_mask_and_filter(seat):
    crate = await spawn(seat, [200, 0, 50])
    line = {"start": [100, 0, 50], "end": [700, 0, 50]}
    assert (await seat.call("trace", **line)).startswith(f"#{crate} prop_physics at [179.97,")
    assert await seat.call("trace", **line, filter=[crate]) == (
        "the world at [511.97, 0, 50], 412.0 away, normal [-1, 0, 0], WOOD/WOODWALL001A (wood)"
    )
    line["start"] = [600, 0, 50]
    assert "(glass)" in await seat.call("trace", **line)
    assert await seat.call("trace", **line, mask="visible") == "nothing up to [700, 0, 50]"
    assert (await seat.call("trace", start=[99, 0, 9], end=[99, 0, 9999])).endswith("sky")


async def test_tracing_through_gives_each_solid(seat):
    await spawn(seat, [200, 0, 50])
    await spawn(seat, [220, 0, 50], DRUM)

    async def crossed(start, end, **more):
        text = await seat.call("trace_through", start=start, end=end, **more)
        return [line.rpartition("], ")[2] for line in text.splitlines()]

    assert await crossed([100, 0, 50], [900, 0, 50]) == [
        "**studio** (wood); 40.1 thick, out at [220.03, 0, 50]",
        "**studio** (metal); 28.1 thick, out at [234.03, 0, 50]",
        "WOOD/WOODWALL001A (wood); 16.1 thick, out at [528.03, 0, 50]",
        "GLASS/GLASSWINDOW001A (glass); 2.1 thick, out at [642.03, 0, 50]",
        "CONCRETE/CONCRETEWALL001A (concrete); 36.1 thick, out at [804.03, 0, 50] "
        "through METAL/METALWALL001A (metal)",
    ]
    assert await crossed([0, 800, 99], [0, 800, -9]) == [
        "**displacement** (dirt); no far side",
        "CONCRETE/CONCRETEFLOOR001A (concrete); the line ends inside",
    ]
    assert await crossed([520, 0, 50], [600, 0, 50]) == [
        "starts inside the world; 8.0 thick, out at [528.03, 0, 50] "
        "through WOOD/WOODWALL001A (wood)"
    ]
    assert (await crossed([100, 0, 50], [900, 0, 50], max_surfaces=1))[1:] == [
        "... (more beyond max_surfaces)"
    ]
    assert await crossed([99, 0, 9], [99, 0, 99]) == ["The line is clear."]


async def test_read_only_keeps_just_the_tools_that_look(world):
    toolsets = ("--toolsets", "world,seeing,playing")
    async with agent(world.root, *toolsets, "--read-only") as ai:
        assert set(await ai.tools()) == {
            *("ents_find", "ent_info", "players_list", "player_state", "trace", "trace_through"),
            *("screenshot", "screenshot_from", "sound_trace", "vgui_dump"),
        }
    async with agent(world.root, *toolsets) as ai:
        listed = [
            t.model_dump(by_alias=True, exclude_none=True) for t in (await ai.tools()).values()
        ]
        assert len(json.dumps(listed, separators=(",", ":"))) <= 14_000
