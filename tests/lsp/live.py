"""An editor that takes part in the live loop."""

from lsprotocol import types

from tests.e2e.clients import eventually, place


class LiveEditor:
    """Wraps an `Editor`, and keeps what the server sent beyond diagnostics."""

    def __init__(self):
        self.statuses, self.console, self.calls, self.questions = [], [], [], []
        self.refreshes = []
        self.answer = None

    def attach(self, editor):
        self.editor = editor
        on = editor.client.feature
        on("toolgun/status")(lambda p: self.statuses.append(p.games))
        on("toolgun/console")(lambda p: self.console.append(p))
        on("toolgun/agentCall")(lambda p: self.calls.append(p))
        on(types.WORKSPACE_CODE_LENS_REFRESH)(lambda p: self.refreshes.append("lenses"))
        on(types.WORKSPACE_DIAGNOSTIC_REFRESH)(lambda p: self.refreshes.append("diagnostics"))
        on(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda p: self._ask(p))

    def __getattr__(self, name):
        return getattr(self.editor, name)

    def _ask(self, params):
        self.questions.append(params.message)
        return next((it for it in params.actions if it.title == self.answer), None)

    def named(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def printed(self):
        return "".join(it.text for batch in self.console for it in batch.segments)

    async def sees_game(self, realms=("client", "menu", "server")):
        await eventually(
            lambda: self.statuses and [it.realms for it in self.statuses[-1]] == [[*realms]]
        )

    async def command(self, name, **arguments):
        params = types.ExecuteCommandParams(name, [arguments])
        return await self.client.workspace_execute_command_async(params)

    async def choose(self, command):
        return await self.command(command.command, **command.arguments[0])

    async def actions(self, name, start, end=None, diagnostics=(), trigger=None):
        context = types.CodeActionContext(list(diagnostics), trigger_kind=trigger)
        params = types.CodeActionParams(self.named(name), place(start, end), context)
        found = await self.client.text_document_code_action_async(params)
        return {it.title: it for it in found}

    async def lenses(self, name):
        found = await self.client.text_document_code_lens_async(
            types.CodeLensParams(self.named(name))
        )
        return [it.command for it in found]

    def save(self, name, text):
        self.edit(name, text)
        (self.root / name).write_text(text, encoding="utf-8")
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.named(name)))

    def configure(self, settings):
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))

    def errors(self, name):
        """The game's errors on the file's latest text, or None before it has diagnostics."""
        report = self.latest(name)
        return report and [it for it in report.diagnostics if it.code == "game-error"]

    async def shows_errors(self, name, *lines, saying=""):
        def fits():
            found = self.errors(name)
            return (
                found is not None
                and tuple(it.range.start.line for it in found) == lines
                and all(saying in it.message for it in found)
            )

        try:
            await eventually(fits)
        except TimeoutError:
            raise AssertionError(f"Wanted {lines} {saying!r}: {self.errors(name)}") from None
        return self.errors(name)
