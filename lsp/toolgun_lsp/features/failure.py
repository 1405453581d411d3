"""Say so when the workspace could not be read, as its diagnostics are then incomplete."""

from lsprotocol import types

from toolgun_lsp.session import Session


def register(session: Session) -> None:
    async def tell() -> None:
        changed, told = session.changes(), ""
        while await changed.wait():
            changed.clear()
            if (failure := session.analysis.failure) and failure != told:
                message = f"toolgun could not read the workspace: {failure}"
                params = types.ShowMessageParams(types.MessageType.Error, message)
                session.server.window_show_message(params)
            told = failure

    session.background.append(tell)
