"""Puts the native module, its loaders and its record into a game's folder."""

import os
import re
import shutil
from pathlib import Path
from typing import Final

from toolgun import home
from toolgun.bundled import agent_dir

MENU_SCRIPT: Final = "garrysmod/lua/menu/menu.lua"
MODULE_FOLDER: Final = "garrysmod/lua/bin"
SERVER_LOADER: Final = "garrysmod/lua/autorun/server/toolgun.lua"
CRASH_MARKER: Final = "garrysmod/data/toolgun_loading.txt"
# The module reads these two from its own folder, which Lua cannot write to.
RECORD: Final = f"{MODULE_FOLDER}/toolgun_discovery.txt"
MENU_BLOCK_COPY: Final = f"{MODULE_FOLDER}/toolgun_menu.txt"

_BEGIN: Final = b"-- BEGIN toolgun"
_END: Final = b"-- END toolgun"
_BLOCK: Final = re.compile(rb"\r?\n%s\r?\n.*?%s(\r?\n|\Z)" % (_BEGIN, _END), re.DOTALL)


def loader() -> bytes:
    return (agent_dir() / "loaders" / "loader.lua").read_bytes().replace(b"\r\n", b"\n")


def menu_block(script: bytes) -> bytes:
    """The block to append to the menu's script, with that script's line ends."""
    block = b"\n%s\npcall(function()\n%send)\n%s\n" % (_BEGIN, loader(), _END)
    return block.replace(b"\n", b"\r\n") if b"\r\n" in script else block


def without_menu_block(script: bytes) -> bytes:
    """The script as it was before the block was added, byte for byte."""
    return _BLOCK.sub(b"", script)


def planned_files(game_root: Path, module: Path) -> dict[Path, bytes]:
    """Every file that `deploy` writes, with its content."""
    files = {
        game_root / MODULE_FOLDER / module.name: module.read_bytes(),
        game_root / RECORD: b"toolgun 1\n" + os.fsencode(home.state("games")),
        game_root / SERVER_LOADER: loader(),
    }
    menu = game_root / MENU_SCRIPT
    if menu.exists():
        script = without_menu_block(menu.read_bytes())
        files[game_root / MENU_BLOCK_COPY] = menu_block(script)
        files[menu] = script + menu_block(script)
    return files


def deploy(game_root: Path, module: Path) -> None:
    """Write what `planned_files` lists. Files that are already right are left alone."""
    home.state("games").mkdir(mode=0o700, parents=True, exist_ok=True)
    for path, content in planned_files(game_root, module).items():
        if not path.exists() or path.read_bytes() != content:
            replace_file(path, content)
    (game_root / CRASH_MARKER).unlink(missing_ok=True)


def replace_file(path: Path, content: bytes) -> None:
    """Write all of `content` or nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    fresh = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        fresh.write_bytes(content)
        if path.exists():
            shutil.copymode(path, fresh)
        fresh.replace(path)
    finally:
        fresh.unlink(missing_ok=True)
