"""Find the installed game through Steam's library folders."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

from toolgun_glua.project.disk import game_folders

APP_ID: Final = 4000
_UNIX_ROOTS: Final = (
    "~/.steam/steam",
    "~/.local/share/Steam",
    "~/.var/app/com.valvesoftware.Steam/.local/share/Steam",
    "~/Library/Application Support/Steam",
)


def steam_roots() -> list[Path]:
    """Where Steam is installed. On Linux there can be several, such as a Flatpak."""
    if sys.platform == "win32":
        import winreg

        places = [os.environ.get("PROGRAMFILES(X86)", r"C:\Program Files (x86)") + r"\Steam"]
        with (
            suppress(OSError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Valve\Steam") as key,
        ):
            places.insert(0, str(winreg.QueryValueEx(key, "SteamPath")[0]))
    else:
        places = [os.path.expanduser(place) for place in _UNIX_ROOTS]
    return list(dict.fromkeys(Path(os.path.realpath(it)) for it in places if os.path.isdir(it)))


def steam_libraries(root: Path) -> Iterator[Path]:
    """The folders that one Steam installs games into, its own first."""
    yield root
    from srctools.keyvalues import Keyvalues
    from srctools.tokenizer import TokenSyntaxError

    try:
        listing = root / "steamapps" / "libraryfolders.vdf"
        document = Keyvalues.parse(listing.read_text("utf-8-sig", "replace"))
        entries = list(document.find_children("libraryfolders"))
    except (OSError, TokenSyntaxError, ValueError):
        return
    for entry in entries:
        if entry.has_children() and (path := entry["path", ""]):
            yield Path(path)


def installed_games() -> Iterator[tuple[Path, Path]]:
    """Each Steam that has the game, with the game's folder: the one that holds `garrysmod`."""
    for root in steam_roots():
        for library in steam_libraries(root):
            apps = library / "steamapps"
            game = apps / "common" / "GarrysMod"
            # Uninstalling leaves the folder behind, with its addons, but not the manifest.
            if os.path.isfile(apps / f"appmanifest_{APP_ID}.acf") and os.path.isdir(game):
                yield root, game
                break


def game_folder() -> Path | None:
    """The folder that `TOOLGUN_GAME` names, else Steam's. `TOOLGUN_GAME=none` hides the game."""
    if named := os.environ.get("TOOLGUN_GAME"):
        return None if named == "none" else Path(os.path.abspath(named))
    return next((game for _, game in installed_games()), None)


def game_libraries() -> list[Path]:
    """The game's `lua` folder and its stock gamemodes. Empty when the game is not installed."""
    game = game_folder()
    return game_folders(game) if game else []
