"""What the clients of one workspace share. Each part starts when it is first used."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from toolgun.game.games import Games
    from toolgun.process.analysis import Analysis
    from toolgun.tools.declare import Connection
    from toolgun_glua.api.dump import RealmDump
    from toolgun_glua.api.view import Api
    from toolgun_wiki.wiki import Wiki


class Services:
    """Use as `async with Services(root) as services`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.connections: list[Connection] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if "games" in vars(self):
            await self.games.close()

    @cached_property
    def analysis(self) -> Analysis:
        """`await analysis.query(lambda workspace: ...)` answers from the files as they are now."""
        from toolgun.process.analysis import Analysis

        return Analysis(self.root)

    @cached_property
    def wiki(self) -> Wiki:
        from toolgun.wiki_access import open_wiki

        return open_wiki()

    @cached_property
    def games(self) -> Games:
        from toolgun.game.games import Games

        games = Games(on_dump=self._keep_dump)
        games.start()
        return games

    async def api(self) -> Api:
        """All layers of the API as they are now."""
        from toolgun.knowledge import load_api

        return load_api(self.wiki.layer())

    def _keep_dump(self, dump: RealmDump) -> None:
        from toolgun import dumps

        dumps.save(dump)
