"""When typing pauses, work ahead for the requests to come."""

import asyncio
from collections.abc import Iterator
from typing import Final

from toolgun_glua.queries import members, uses
from toolgun_glua.workspace import Workspace
from toolgun_lsp.session import Session

_PAUSE_SECONDS: Final = 0.2


def register(session: Session) -> None:
    async def prepare() -> None:
        changed = session.changes()
        while await changed.wait():
            await session.analysis.indexed.wait()
            changed.clear()
            await asyncio.sleep(_PAUSE_SECONDS)
            for work in () if changed.is_set() else session.preparations:
                await session.analysis.run_steps(work, lambda _: None)

    def for_references(workspace: Workspace) -> Iterator[None]:
        yield from uses.prepare(workspace)
        for path in list(session.documents)[-1:]:
            yield from members.prepare(workspace, path)

    session.preparations.append(for_references)
    session.background.append(prepare)
