"""Runs docs/walkthrough.md."""

import json
import re
import shutil
from pathlib import Path

from tests.e2e.clients import agent, write
from tests.standin.control import StandinGame

ROOT = Path(__file__).parents[2]


def apply(addon, patch):
    name, *lines = patch.splitlines()
    old, new = ("".join(f"{it[1:]}\n" for it in lines if it[0] == sign) for sign in "-+")
    text = (addon / name).read_text("utf-8") if old else ""
    assert old in text
    write(addon, {name: text.replace(old, new)})


async def converse(ai, exchange):
    line, _, shown = exchange.partition("\n")
    tool, _, arguments = line.partition(" ")
    reply = (await ai.client.call_tool(tool, json.loads(arguments))).content[0].text
    pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", shown)))
    assert re.fullmatch(pattern, reply + "\n", re.DOTALL), f"{line}\n{reply}"


async def test_the_walkthrough_ends_with_the_clean_addon(tmp_path, toolgun_home):
    addon = shutil.copytree(ROOT / "examples/buggy_addon", tmp_path / "medkit")
    page = (ROOT / "docs/walkthrough.md").read_text("utf-8")
    with StandinGame(toolgun_home, addons=[addon]):
        async with agent(addon) as ai:
            for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
                for part in re.split(r"(?m)^(?:>|---) ", block)[1:]:
                    if kind == "diff":
                        apply(addon, part)
                    else:
                        await converse(ai, part)
            assert "errors" not in await ai.call("ent_spawn", **{"class": "medkit_station"})
    clean = ROOT / "examples/clean_addon"
    for file in clean.rglob("*.lua"):
        assert (addon / file.relative_to(clean)).read_text("utf-8") == file.read_text("utf-8")
