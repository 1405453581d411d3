"""Entities, players and traces."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from toolgun.errors import ToolgunError
from toolgun.tools.declare import Call, Reply, tool
from toolgun.tools.live import Instance
from toolgun.tools.scene import Count, Triple, WorldRealm, act, relay

Mask: TypeAlias = Literal["solid", "shot", "playersolid", "visible", "water", "all"]
Ignored: TypeAlias = Annotated[list[int] | None, "Ids to ignore"]


@tool(toolset="world", read_only=True)
async def ents_find(
    call: Call,
    class_: str | None = None,
    model: str | None = None,
    name: str | None = None,
    near: Triple | None = None,
    radius: float = 512,
    limit: Count = 100,
    realm: WorldRealm = "server",
    instance: Instance = None,
) -> Reply:
    """List entities with their ids. Texts take * wildcards."""
    if name and realm == "client":
        raise ToolgunError("invalid_params: only the server knows names.")
    texts = {"class": class_ or None, "model": model or None, "name": name or None}
    args = {**texts, "near": near, "radius": radius, "limit": limit}
    return await relay(call, instance, realm, "ents_find", args, if_empty="No entity matches.")


@tool(toolset="world", read_only=True)
async def ent_info(
    call: Call,
    id: int,
    realm: WorldRealm = "server",
    depth: Annotated[int, Meta(ge=1, le=8)] = 1,
    limit: Count = 100,
    instance: Instance = None,
) -> Reply:
    """An entity's physics, key values, networked values and Lua fields."""
    args = {"id": id, "depth": depth, "limit": limit}
    return await relay(call, instance, realm, "ent_info", args)


@tool(toolset="world", read_only=False)
async def ent_spawn(
    call: Call,
    class_: str,
    pos: Triple | None = None,
    ang: Triple | None = None,
    model: str | None = None,
    keyvalues: dict[str, str | float] | None = None,
    freeze: bool = False,
    instance: Instance = None,
) -> Reply:
    """Create an entity, by default where the player looks."""
    texts = {key: str(value).removesuffix(".0") if isinstance(value, float) else value
             for key, value in (keyvalues or {}).items()}  # fmt: skip
    args = {"class": class_, "pos": pos, "ang": ang, "model": model or None, "freeze": freeze}
    return await act(call, instance, "server", "ent_spawn", {**args, "keyvalues": texts})


@tool(toolset="world", read_only=False)
async def ent_remove(call: Call, id: int, instance: Instance = None) -> Reply:
    """Remove an entity, or kick a bot."""
    return await act(call, instance, "server", "ent_remove", {"id": id})


@tool(toolset="world", read_only=False)
async def ent_fire(
    call: Call, id: int, input: str, param: str = "", delay: float = 0, instance: Instance = None
) -> Reply:
    """Send an entity a map input, such as Open."""
    args = {"id": id, "input": input, "param": param, "delay": delay}
    return await act(call, instance, "server", "ent_fire", args)


@tool(toolset="world", read_only=True)
async def players_list(
    call: Call, realm: WorldRealm = "server", instance: Instance = None
) -> Reply:
    """List players and bots with their entity ids."""
    return await relay(call, instance, realm, "players_list", {}, if_empty="There are no players.")


@tool(toolset="world", read_only=True)
async def player_state(
    call: Call,
    id: int | None = None,
    radius: float = 512,
    realm: WorldRealm = "server",
    instance: Instance = None,
) -> Reply:
    """A player's state, weapons, aim and nearby entities."""
    return await relay(call, instance, realm, "player_state", {"id": id, "radius": radius})


@tool(toolset="world", read_only=False, idempotent=True)
async def player_set(
    call: Call,
    id: int | None = None,
    pos: Triple | None = None,
    ang: Triple | None = None,
    noclip: bool | None = None,
    god: bool | None = None,
    health: int | None = None,
    weapon: Annotated[str | None, "Class to give and select"] = None,
    instance: Instance = None,
) -> Reply:
    """Move or change a player, by default the first."""
    args = {"id": id, "pos": pos, "ang": ang, "noclip": noclip, "god": god, "health": health}
    return await act(call, instance, "server", "player_set", {**args, "weapon": weapon or None})


@tool(toolset="world", read_only=False, destructive=False)
async def bots_add(call: Call, n: Count, name: str = "Bot", instance: Instance = None) -> Reply:
    """Add bots, which input and look can steer."""
    return await act(call, instance, "server", "bots_add", {"n": n, "name": name or "Bot"})


@tool(toolset="world", read_only=True)
async def trace(
    call: Call,
    start: Triple,
    end: Triple,
    mask: Mask = "solid",
    filter: Ignored = None,
    realm: WorldRealm = "server",
    instance: Instance = None,
) -> Reply:
    """The first thing that a line hits."""
    args = {"start": start, "end": end, "mask": mask, "filter": filter}
    return await relay(call, instance, realm, "trace", args)


@tool(toolset="world", read_only=True)
async def trace_through(
    call: Call,
    start: Triple,
    end: Triple,
    mask: Mask = "solid",
    filter: Ignored = None,
    max_surfaces: Annotated[int, Meta(ge=1, le=256)] = 32,
    realm: WorldRealm = "server",
    instance: Instance = None,
) -> Reply:
    """Every solid on a line, with thickness and material."""
    args = {"start": start, "end": end, "mask": mask, "filter": filter, "most": max_surfaces}
    return await relay(call, instance, realm, "trace_through", args, if_empty="The line is clear.")
