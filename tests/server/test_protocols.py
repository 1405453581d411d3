"""What the LSP, MCP and JSON-RPC specifications say about unusual messages, with a raw client."""

import json

import pytest

from tests.server.test_relay import INITIALIZE, framed, start
from toolgun.process.dialects import Lsp, Mcp

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED = -32002
CLOSED_NOTEBOOK = {"notebookDocument": {"uri": "file:///a"}, "cellTextDocuments": []}


class Raw:
    def __init__(self, relay, dialect):
        self.relay, self.dialect, self.heard = relay, dialect, []

    def tell(self, method, **more):
        self.relay.stdin.write(framed(self.dialect, {"method": method, **more}))

    def reply(self):
        self.relay.stdin.flush()
        while "method" in (message := json.loads(self.dialect.read(self.relay.stdout))):
            self.heard.append(message["method"])
        return message

    def ask(self, method, **more):
        """The result, or the error's code."""
        self.tell(method, id=method, **more)
        reply = self.reply()
        assert reply["id"] == method
        return reply["error"]["code"] if "error" in reply else reply["result"]

    def refuses_what_is_no_message(self):
        batch = b'[{"jsonrpc": "2.0", "id": 7, "method": "ping"}]'
        for body, code in ((b'{"id": 7,', PARSE_ERROR), (batch, INVALID_REQUEST)):
            self.relay.stdin.write(self.dialect.frame(body))
            reply = self.reply()
            assert (reply["id"], reply["error"]["code"]) == (None, code)


def test_lsp(tmp_path):
    with start(tmp_path, "lsp") as relay:
        client, greeting = Raw(relay, Lsp()), {"capabilities": {}}
        client.tell("notebookDocument/didClose", params=CLOSED_NOTEBOOK)
        assert client.ask("shutdown") == NOT_INITIALIZED
        assert client.ask("initialize", params={}) == INVALID_PARAMS
        assert "capabilities" in client.ask("initialize", params=greeting)
        assert client.heard == []
        assert client.ask("initialize", params=greeting) == INVALID_REQUEST
        client.tell("initialized", params={})
        client.tell("$/unknown")
        client.tell("$/cancelRequest", params={"id": "nothing"})
        for method in ("unknown", "$/unknown"):
            assert client.ask(method) == client.ask(method, params={}) == NO_METHOD
        assert client.ask("textDocument/hover", params={}) == INVALID_PARAMS
        client.refuses_what_is_no_message()
        assert client.ask("shutdown") is None
        assert client.ask("workspace/symbol", params={"query": ""}) == INVALID_REQUEST
        assert "window/showMessage" not in client.heard
        client.tell("exit")
    assert relay.returncode == 0


@pytest.mark.parametrize("kind", ["markdown", "plaintext"])
def test_an_editor_gets_only_the_markup_that_it_takes(tmp_path, kind):
    hover = {"hover": {"contentFormat": [kind]}}
    file = {"uri": (tmp_path / "a.lua").as_uri(), "languageId": "lua", "version": 1}
    with start(tmp_path, "lsp") as relay:
        client = Raw(relay, Lsp())
        client.ask("initialize", params={"capabilities": {"textDocument": hover}})
        client.tell("textDocument/didOpen", params={"textDocument": file | {"text": "local a = 1"}})
        place = {"textDocument": file, "position": {"line": 0, "character": 6}}
        assert client.ask("textDocument/hover", params=place)["contents"]["kind"] == kind


def test_mcp(tmp_path):
    with start(tmp_path, "mcp") as relay:
        client = Raw(relay, Mcp())
        assert "capabilities" in client.ask("initialize", params=INITIALIZE["params"])
        client.tell("notifications/initialized")
        client.tell("notifications/unknown")
        client.tell("notifications/cancelled", params={"requestId": "nothing"})
        assert client.ask("unknown") == NO_METHOD
        assert client.ask("tools/call", params={}) == INVALID_PARAMS
        client.refuses_what_is_no_message()
        assert client.ask("ping") == {}
        assert client.heard == []
    assert relay.returncode == 0
