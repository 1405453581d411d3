import os
from pathlib import Path

from tests.support import write
from toolgun.cli import main

MENU = b'include( "getmaps.lua" )\r\ninclude( "util.lua" )\r\n'
WINDOWS = ("bin/lua_shared.dll", "bin/win64/lua_shared.dll", "gmod.exe", "gmod_win64.exe")


def make_game(root, marks=WINDOWS, menu=MENU):
    """A folder with the game's names in it. Nothing in it runs."""
    files = dict.fromkeys((*marks, "garrysmod/lua/includes/init.lua"), b"stock")
    return write(root, files if menu is None else files | {"garrysmod/lua/menu/menu.lua": menu})


def steam_game(steam, marks=WINDOWS, options=None):
    write(steam, {"steamapps/appmanifest_4000.acf": b'"AppState"\n{\n}\n'})
    if options is not None:
        blocks = ("UserLocalConfigStore", "Software", "valve", "Steam", "Apps", "4000")
        text = "".join(f'"{it}"\n{{\n' for it in blocks) + f'"LaunchOptions" "{options}"\n'
        write(steam, {"userdata/7/config/localconfig.vdf": (text + "}\n" * len(blocks)).encode()})
    return make_game(steam / "steamapps/common/GarrysMod", marks)


def snapshot(root):
    """Every file and folder, without following links."""
    entries = (Path(folder, it) for folder, a, b in os.walk(root) for it in a + b)
    return {it.relative_to(root).as_posix(): it.is_file() and it.read_bytes() for it in entries}


def modules_in(game):
    return {it.stem.rpartition("_")[2] for it in game.glob("garrysmod/lua/bin/*.dll")}


def toolgun(*words):
    return main([str(word) for word in words])
