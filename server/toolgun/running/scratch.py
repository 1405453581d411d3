"""A folder for an agent's scripts, apart from the addon and from the game."""

import ntpath
import re
from pathlib import Path
from typing import Final

from toolgun import home
from toolgun.errors import ToolgunError
from toolgun_glua.project import disk
from toolgun_glua.saving import replace_users_file
from toolgun_glua.text import MAX_SIZE

_NAME: Final = re.compile(r"[a-z0-9_][a-z0-9_-]{0,79}\.lua")
DEVICE: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\..*)?", re.I)
"""Names that Windows takes for devices, in any folder."""


class Scratch:
    """Each workspace has its own."""

    def __init__(self, root: Path) -> None:
        self.folder = home.data("scratch") / home.name_for(disk.key_of(root))

    def path(self, name: str) -> Path:
        """Names are lower case, so that they mean the same on every system."""
        file = name.lower().removesuffix(".lua") + ".lua"
        if not _NAME.fullmatch(file) or DEVICE.fullmatch(file):
            raise ToolgunError(
                f"invalid_params: {name[:100]!r} cannot name a scratch script. Use letters, digits,"
                " _ and -, with no folder, as in count_props.lua."
            )
        if (self.folder / file).is_symlink():
            raise ToolgunError(f"forbidden: {file} is a link, and scratch scripts are plain files.")
        return self.folder / file

    def find(self, name: str) -> Path | None:
        named = ntpath.basename(name) == name and f"{name.lower().removesuffix('.lua')}.lua"
        return next((path for path in self.files() if path.name == named), None)

    def existing(self, name: str) -> Path:
        if not (path := self.path(name)).is_file():
            known = ", ".join(it.name for it in self.files()[:50]) or "none"
            raise ToolgunError(f"not_found: no scratch script is {path.name}. There are: {known}.")
        return path

    def files(self) -> list[Path]:
        return sorted(it for it in self.folder.glob("*.lua") if not it.is_symlink())

    def write(self, name: str, content: str) -> Path:
        path, data = self.path(name), content.encode(errors="replace")
        if len(data) > MAX_SIZE:
            raise ToolgunError("invalid_params: a script can have at most 8 MB.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            replace_users_file(path, data)
        except OSError as error:
            raise ToolgunError(f"io_error: {path} cannot be written: {error.strerror}.") from None
        return path

    def delete(self, name: str) -> Path:
        path = self.existing(name)
        try:
            path.unlink()
        except OSError as error:
            raise ToolgunError(f"io_error: {path} cannot be deleted: {error.strerror}.") from None
        return path
