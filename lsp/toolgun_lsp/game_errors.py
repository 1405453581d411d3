"""The games' errors, by the file in which each is shown."""

from collections.abc import Iterable
from pathlib import Path

from toolgun_glua.findings import Finding
from toolgun_glua.queries.game_errors import RaisedError, game_findings
from toolgun_glua.workspace import Workspace


class GameErrors:
    def __init__(self) -> None:
        self._by_file: dict[Path, list[RaisedError]] = {}

    def replace(self, errors: Iterable[RaisedError]) -> set[Path]:
        """Returns the files whose errors changed."""
        old, new = self._by_file, dict[Path, list[RaisedError]]()
        for error in errors:
            new.setdefault(error.frames[0].path, []).append(error)
        self._by_file = new
        return {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}

    def findings(self, workspace: Workspace, path: Path) -> list[Finding]:
        if not self._by_file or workspace.is_settings(path):
            return []
        # Through a link, the workspace may know the file by another path.
        errors = self._by_file.get(workspace.source(path).path)
        return game_findings(workspace, errors) if errors else []
