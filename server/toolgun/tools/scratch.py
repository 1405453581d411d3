"""An agent's own scripts, which stay out of the addon."""

from toolgun.running.scratch import Scratch
from toolgun.running.scripts import read_text
from toolgun.tools.declare import Call, tool


@tool(toolset="files", read_only=False, idempotent=True)
async def lua_file_write(call: Call, name: str, content: str) -> str:
    """Save a scratch script, outside the addon and the game. Its name then serves as the `path` of
    lua_exec_file, lua_job and lua_check.
    """
    path = Scratch(call.services.root).write(name, content)
    return f"Saved {path.name} in {path.parent}."


@tool(toolset="files", read_only=True)
async def lua_file_read(call: Call, name: str) -> str:
    """Read a scratch script."""
    return read_text(Scratch(call.services.root).existing(name)) or "The script is empty."


@tool(toolset="files", read_only=True)
async def lua_file_list(call: Call) -> str:
    """List the scratch scripts."""
    files = Scratch(call.services.root).files()
    lines = (f"{path.name} ({path.stat().st_size:,} bytes)" for path in files)
    return "\n".join(lines) or "There are no scratch scripts."


@tool(toolset="files", read_only=False, idempotent=True)
async def lua_file_delete(call: Call, name: str) -> str:
    """Delete a scratch script."""
    return f"Deleted {Scratch(call.services.root).delete(name).name}."
