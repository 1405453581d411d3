"""Lays out a fresh game folder."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from unittest import mock

from tests.standin.build import Flavour, build_host
from tests.standin.cache import CACHE, HERE, StandinError, run
from toolgun.game.build import build_module
from toolgun.game.deploy import deploy

MAPS = ("gm_construct", "gm_flatgrass")


def lay_out(root: Path, flavour: Flavour, addons: Iterable[Path] = ()) -> None:
    host = build_host(flavour)
    mod = root / "garrysmod"
    shutil.copytree(HERE / "garrysmod", mod)
    # Another process copies: a program that this one had open for writing when one of its threads
    # forked could not be started.
    run("cp", "-R", host / "bin", root)
    for folder in ("addons", "cfg", "data", "maps"):
        (mod / folder).mkdir()
    for name in MAPS:
        (mod / "maps" / f"{name}.bsp").touch()
    if flavour.dedicated:
        shutil.rmtree(mod / "lua/menu")
    else:
        menu = mod / "lua/menu/menu.lua"
        menu.write_text(menu.read_text(encoding="utf-8"), encoding="utf-8", newline="\r\n")
    for addon in map(Path.resolve, map(Path, addons)):
        link = mod / "addons" / addon.name.lower()
        if not addon.is_dir():
            raise StandinError(f"the addon {addon} is not a folder")
        if link.exists():
            raise StandinError(f"two addons are named {link.name}")
        link.symlink_to(addon, target_is_directory=True)


def install_toolgun(root: Path, flavour: Flavour, home: Path | None) -> None:
    """Install the shipped module. It will announce the game in `home`, or in the usual place."""
    folder = CACHE / ("module-sanitized" if flavour.sanitize else "module")
    module = build_module(flavour.target, folder, flavour.flags)
    if home is None or os.environ.get("TOOLGUN_HOME") == str(home):
        deploy(root, module)
    else:
        with mock.patch.dict(os.environ, TOOLGUN_HOME=str(home)):
            deploy(root, module)
