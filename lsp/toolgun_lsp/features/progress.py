"""Show how far indexing has come."""

import asyncio
from uuid import uuid4

from lsprotocol import types

from toolgun_lsp.session import Session


def register(session: Session) -> None:
    analysis, progress = session.analysis, session.server.work_done_progress

    async def show_one_run(changed: asyncio.Event) -> None:
        token = str(uuid4())
        await progress.create_async(token)
        progress.begin(token, types.WorkDoneProgressBegin("Indexing GLua", percentage=0))
        shown = 0
        while not analysis.indexed.is_set():
            done, total = analysis.indexing or (0, 0)
            if (percentage := 100 * done // max(total, 1)) > shown:
                shown = percentage
                message = f"{done}/{total} files"
                progress.report(
                    token, types.WorkDoneProgressReport(message=message, percentage=shown)
                )
            await changed.wait()
            changed.clear()
        progress.end(token, types.WorkDoneProgressEnd())

    async def show() -> None:
        changed = session.changes()
        while await changed.wait():
            changed.clear()
            if not analysis.indexed.is_set():
                await show_one_run(changed)

    if session.capability("window.work_done_progress"):
        session.background.append(show)
