import attrs
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.e2e.clients import write

A, B = "lua/autorun/a.lua", "lua/autorun/b.lua"


async def test_hover_on_the_engine_and_across_files(root, connect):
    write(root, {A: "hook.Add('Think', 'x', Greet)\n", B: "function Greet(visitor) end"})
    editor = await connect()
    editor.open(A)
    assert "visitor" in await editor.hover(A, 0, 25)
    assert "hook.Add(" in await editor.hover(A, 0, 6)
    assert await editor.hover(A, 99, 0) == ""
    assert await editor.hover("never-opened.lua", 0, 0) == ""


async def test_a_waiting_request_can_be_cancelled(connect, services):
    editor = await connect()
    editor.open(A, "\n")
    await editor.shows(A)
    services.analysis.indexed.clear()
    params = types.HoverParams(types.TextDocumentIdentifier(editor.uri(A)), types.Position(0, 0))
    request = editor.client.protocol.send_request_async(types.TEXT_DOCUMENT_HOVER, params, "slow")
    editor.client.cancel_request(types.CancelParams("slow"))
    with pytest.raises(JsonRpcException) as error:
        await request
    assert error.value.code == types.LSPErrorCodes.RequestCancelled


async def test_bad_and_late_requests_are_answered(connect):
    editor = await connect()
    with pytest.raises(JsonRpcException) as error:
        await editor.client.protocol.send_request_async(types.SHUTDOWN + "!", {})
    assert error.value.code == types.ErrorCodes.MethodNotFound
    negative = types.Position(0, 0)
    with attrs.validators.disabled():
        negative.line = -1
    with pytest.raises(JsonRpcException) as error:
        await editor.client.text_document_hover_async(
            types.HoverParams(types.TextDocumentIdentifier(""), negative)
        )
    assert error.value.code == types.ErrorCodes.InvalidParams
    await editor.client.shutdown_async(None)
    with pytest.raises(JsonRpcException) as error:
        await editor.hover(A, 0, 0)
    assert error.value.code == types.ErrorCodes.InvalidRequest
