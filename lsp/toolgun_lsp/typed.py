"""Run a query on the text that an editor has in front of it."""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from toolgun_glua.workspace import Workspace
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session

T = TypeVar("T")


class Json(SimpleNamespace):
    """A large result, already in LSP's form. pygls sends its fields without converting them."""


async def on_current_text(
    session: Session, uri: str, query: Callable[[Workspace, Path, Positions], T]
) -> T | None:
    """None for a document that is not open. If it changes meanwhile, the editor is told so."""
    document = session.document(uri)
    if document is None:
        return None

    def job(workspace: Workspace) -> T:
        if (text := document.analysed(workspace)) is None:
            raise JsonRpcException("The document changed.", types.LSPErrorCodes.ContentModified)
        return query(workspace, document.path, session.positions(text))

    return await session.analysis.run(job)
