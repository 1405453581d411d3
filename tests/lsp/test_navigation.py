import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.e2e.clients import place, write

A, B = "lua/autorun/server/a.lua", "lua/shop/b.lua"
FILES = {
    A: 'include("shop/b.lua")\nprint("😀", Pay(1))\nIsVaild(2)\n',
    B: b"\xef\xbb\xbf-- caf\xe9\r\n--[[\xf0\x9f\x98\x80]] function Pay(n)\r\n  return n\r\nend\r\n",
}
AT_USE, USE, DEFINITION = types.Position(1, 13), place((1, 12), (1, 15)), place((1, 18), (1, 21))


@pytest.fixture
async def editor(root, connect):
    write(root, FILES)
    editor = await connect(
        types.ClientCapabilities(
            workspace=types.WorkspaceClientCapabilities(
                workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True)
            )
        )
    )
    editor.open(A)
    editor.document = types.TextDocumentIdentifier(editor.uri(A))
    return editor


async def test_definition_references_and_highlights(editor):
    client, document = editor.client, editor.document
    defined = types.Location(editor.uri(B), DEFINITION)
    found = await client.text_document_definition_async(types.DefinitionParams(document, AT_USE))
    assert list(found) == [defined]
    for declared in (False, True):
        params = types.ReferenceParams(types.ReferenceContext(declared), document, AT_USE)
        found = await client.text_document_references_async(params)
        assert list(found) == [types.Location(document.uri, USE), *[defined] * declared]
    params = types.DocumentHighlightParams(document, AT_USE)
    assert [it.range for it in await client.text_document_document_highlight_async(params)] == [USE]


async def test_a_local_is_found_while_indexing(editor, services):
    editor.edit(A, "local a = 1\nprint(a)")
    await editor.shows(A)
    services.analysis.indexed.clear()
    params = types.DefinitionParams(editor.document, types.Position(1, 6))
    (found,) = await editor.client.text_document_definition_async(params)
    assert found.range == place((0, 6), (0, 7))


async def test_rename_sees_a_file_that_was_just_written(root, editor):
    client, document = editor.client, editor.document
    params = types.PrepareRenameParams(document, AT_USE)
    assert await client.text_document_prepare_rename_async(params) == USE
    write(root, {"lua/c.lua": "Pay()"})
    edit = await client.text_document_rename_async(types.RenameParams(document, AT_USE, "Charge"))
    assert [
        (it.text_document.uri, it.text_document.version, [one.range for one in it.edits])
        for it in edit.document_changes
    ] == [
        (document.uri, 1, [USE]),
        (editor.uri("lua/c.lua"), None, [place((0, 0), (0, 3))]),
        (editor.uri(B), None, [DEFINITION]),
    ]
    with pytest.raises(JsonRpcException, match="The game already has `print`"):
        await client.text_document_rename_async(types.RenameParams(document, AT_USE, "print"))


async def test_symbols_and_calls(editor):
    client = editor.client
    (symbol,) = await client.workspace_symbol_async(types.WorkspaceSymbolParams("pay"))
    assert (symbol.name, symbol.location.range) == ("Pay", DEFINITION)
    params = types.CallHierarchyPrepareParams(editor.document, AT_USE)
    (item,) = await client.text_document_prepare_call_hierarchy_async(params)
    incoming = types.CallHierarchyIncomingCallsParams(item)
    (caller,) = await client.call_hierarchy_incoming_calls_async(incoming)
    assert (caller.from_.name, list(caller.from_ranges)) == ("a.lua", [USE])
    outgoing = types.CallHierarchyOutgoingCallsParams(caller.from_)
    callees = await client.call_hierarchy_outgoing_calls_async(outgoing)
    assert [it.to.name for it in callees] == ["b.lua", "Pay"]
    editor.edit(A, "T = { x = 1 }")
    params = types.DocumentSymbolParams(editor.document)
    flat = await client.text_document_document_symbol_async(params)
    assert [(it.name, it.container_name) for it in flat] == [("T", None), ("x", "T")]


async def test_links_folds_and_selections(editor):
    client, document = editor.client, editor.document
    (link,) = await client.text_document_document_link_async(types.DocumentLinkParams(document))
    assert (link.target, link.range) == (editor.uri(B), place((0, 9), (0, 19)))
    params = types.SelectionRangeParams(document, [AT_USE])
    (selection,) = await client.text_document_selection_range_async(params)
    assert (selection.range, selection.parent.range) == (USE, place((1, 12), (1, 18)))
    editor.edit(A, "do\n  print(1)\nend")
    (fold,) = await client.text_document_folding_range_async(types.FoldingRangeParams(document))
    assert (fold.start_line, fold.end_line) == (0, 1)


async def test_code_actions(editor):
    async def actions(where, diagnostics=(), only=None):
        context = types.CodeActionContext(list(diagnostics), only)
        params = types.CodeActionParams(editor.document, where, context)
        return await editor.client.text_document_code_action_async(params)

    shown = await editor.shows(A, "undefined-global")
    fix, on_line, _ = await actions(place((2, 1)), shown)
    assert fix.is_preferred and not on_line.is_preferred and list(fix.diagnostics) == list(shown)
    assert fix.edit.document_changes[0].edits[0].new_text == "IsValid"
    assert not await actions(place((2, 1)), only=["source.fixAll"])
    editor.edit(A, "local a = 1\na += 1\n")
    (every,) = await actions(place((0, 0)), only=["source.fixAll"])
    assert every.edit.document_changes[0].edits[0].new_text == "a = a + 1\n"
