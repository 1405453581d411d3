import os
import sys

import pytest

from tests.faults.peers import Refused

ROUNDS = int(os.environ.get("TOOLGUN_FAULT_ROUNDS", "3"))
SEED = os.environ.get("TOOLGUN_FAULT_SEED", "1")
SOAK_SECONDS = float(os.environ.get("TOOLGUN_SOAK_SECONDS", "5"))

MARKS = [
    pytest.mark.heavy,
    pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits"),
    pytest.mark.timeout(120 + 30 * ROUNDS + SOAK_SECONDS),
]
FILE = "lua/autorun/server/a.lua"
ADDON = {
    FILE: 'hook.Add("Think", "a", function() end)\n',
    "lua/autorun/server/b.lua": 'surface.PlaySound("a.wav")\nprnit(1)\n',
}


async def share_a_process(editor, agent, name):
    """Both work, and the agent sees what the editor has not saved."""
    file = f"lua/autorun/server/{editor.relay.pid}.lua"
    editor.type(file, f"surface.PlaySound('{name}')\n")
    await editor.shows(file, "PlaySound")
    await agent.comes_to_say(f"surface.PlaySound('{name}')", "lua_check", path=file)


async def despite_a_death(request):
    """The reply, or None if the request failed as the process died under it."""
    try:
        return await request
    except Refused as refused:
        assert "process stopped" in str(refused)
        return None


def damage(data, chance):
    """One of the things that crashes and disks do to a file."""
    at = chance.randrange(len(data) or 1)
    flipped = bytes([byte ^ 1 << chance.randrange(8) for byte in data[at : at + 1]])
    return chance.choice(
        [
            data[:at],
            bytes(len(data)),
            data[:at] + flipped + data[at + 1 :],
            data[:at] + flipped + data[at + 1 :],
            data[:at] + chance.randbytes(len(data) - at),
        ]
    )
