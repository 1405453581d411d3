"""The commands that run things in the game, and reloading on save."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

import msgspec
from lsprotocol import types

from toolgun_glua.text import MAX_SIZE, printable
from toolgun_glua.workspace import Workspace
from toolgun_lsp.host import Origin, Result
from toolgun_lsp.session import Document, Session

RUN = "toolgun.run"
RELOAD = "toolgun.reload"
CALL = "toolgun.call"
DISMISS = "toolgun.dismissErrors"
MAX_SHOWN = 1000


class _Arguments(msgspec.Struct, kw_only=True):
    show: bool = False


class _Run(_Arguments):
    realm: str
    code: str
    uri: str | None = None
    line: Annotated[int, msgspec.Meta(ge=0, le=MAX_SIZE)] | None = None
    printed: bool = True


class _Reload(_Arguments):
    uri: str


class _Call(_Arguments):
    tool: str
    arguments: dict[str, Any] | None = None


A = TypeVar("A", bound=_Arguments)


def register(session: Session) -> None:
    games, server = session.host.games, session.server

    def show(result: Result) -> None:
        kind = types.MessageType.Info if result.ok else types.MessageType.Error
        text = printable(result.text)
        if len(text) > MAX_SHOWN:
            server.window_log_message(types.LogMessageParams(kind, text))
            text = f"{text[:MAX_SHOWN]}\n… The rest is in the language server's log."
        server.window_show_message(types.ShowMessageParams(kind, text))

    def command(name: str, shape: type[A], body: Callable[[A], Awaitable[Result]]) -> None:
        async def execute(*given: Any) -> dict[str, object]:
            try:
                arguments = msgspec.convert(given[0] if given else {}, shape)
            except msgspec.ValidationError as error:
                return {"ok": False, "text": f"Wrong arguments for {name}: {error}."}
            result = await body(arguments)
            if arguments.show:
                show(result)
            return {"ok": result.ok, "text": printable(result.text)}

        server.command(name)(execute)

    async def ask(question: str) -> bool:
        choices = [types.MessageActionItem("Yes"), types.MessageActionItem("No")]
        params = types.ShowMessageRequestParams(types.MessageType.Warning, question, choices)
        answer = await server.window_show_message_request_async(params)
        return answer is not None and answer.title == "Yes"

    async def run(arguments: _Run) -> Result:
        document = session.document(arguments.uri or "")
        origin = Origin(document.path, document.text, arguments.line or 0) if document else None
        return await games.run(arguments.realm, arguments.code, origin, arguments.printed)

    async def reload(arguments: _Reload) -> Result:
        if not (path := session.folders.path(arguments.uri)):
            return Result(False, "Only a file can be reloaded. Save it in an addon first.")
        return await games.reload(path, ask)

    async def call(arguments: _Call) -> Result:
        return await games.call(arguments.tool, arguments.arguments or {}, ask)

    async def dismiss(_: _Arguments) -> Result:
        games.dismiss_errors()
        return Result(True, "The errors are hidden until they happen again.")

    async def reload_saved(document: Document) -> None:
        def realms(workspace: Workspace) -> int:
            return workspace.realms(document.path)

        if session.settings.reload_on_save and session.loaded_realms():
            await session.analysis.indexed.wait()
            if await session.analysis.run(realms) & session.loaded_realms():
                result = await games.reload(document.path, ask)
                if not result.ok:
                    show(result)

    command(RUN, _Run, run)
    command(RELOAD, _Reload, reload)
    command(CALL, _Call, call)
    command(DISMISS, _Arguments, dismiss)
    session.on_save.append(reload_saved)
