"""From the game's name for a Lua file to the workspace's file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Final, Self

from toolgun.game.journal import LuaError

if TYPE_CHECKING:
    from toolgun_glua.workspace import Workspace

# A gamemode's `entities` folder merges into the root, as each addon's `lua` folder does.
_MOUNT: Final = re.compile(
    r"(?:addons/([^/]+)/)?"
    r"(?:lua/|gamemodes/(?:[^/]+/entities/(?=entities/|weapons/|effects/))?)?"
)


class WorkspacePaths:
    def __init__(self, files: Iterable[tuple[str, Path]]) -> None:
        """Each file comes with the path that `include` knows it by."""
        self._files: defaultdict[str, list[Path]] = defaultdict(list)
        for virtual, path in files:
            self._files[virtual.lower()].append(path)

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return cls((it.place.virtual, it.path) for it in workspace.sources() if it.reported)

    def find(self, name: str) -> Path | None:
        """None for a file that is not the workspace's, or that could be several."""
        name = name.removeprefix("@").replace("\\", "/").lower()
        if name.startswith("..."):
            # Lua cuts the start of a long name.
            found = self._ending_with(name[3:])
        else:
            mount = _MOUNT.match(name)
            assert mount
            found = self._files.get(name[mount.end() :], [])
            if len(found) > 1:
                found = [it for it in found if mount[1] in map(str.lower, it.parts)]
        return found[0] if len(found) == 1 else None

    def places(self, error: LuaError) -> list[tuple[Path, int]]:
        """The workspace's files and lines in an error, innermost first. Lines count from 1."""
        frames = [*filter(None, [error.origin]), *error.stack]
        found = ((self.find(frame.file), frame.line) for frame in frames if frame.line > 0)
        return list(dict.fromkeys((path, line) for path, line in found if path))

    def _ending_with(self, tail: str) -> list[Path]:
        return [
            path
            for virtual, paths in self._files.items()
            if virtual.endswith(tail) or tail.endswith((f"lua/{virtual}", f"modes/{virtual}"))
            for path in paths
        ]
