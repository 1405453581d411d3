"""Call hierarchy. An item is found again by the place of its name."""

from collections.abc import Callable
from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries import calls
from toolgun_glua.workspace import Workspace
from toolgun_lsp.places import SYMBOL_KINDS, Places
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_current_text

_Items = list[types.CallHierarchyItem]
_Edges = list[tuple[types.CallHierarchyItem, list[types.Range]]]


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
    async def on_prepare(params: types.CallHierarchyPrepareParams) -> _Items | None:
        def query(workspace: Workspace, path: Path, positions: Positions) -> _Items:
            found = calls.callables_at(workspace, path, positions.offset(params.position))
            places = Places(session, workspace)
            return [_item(places, it) for it in found]

        await session.analysis.indexed.wait()
        return await on_current_text(session, params.text_document.uri, query) or None

    async def edges(
        item: types.CallHierarchyItem, ask: Callable[[Workspace, Path, int], calls.Calls]
    ) -> _Edges:
        def query(workspace: Workspace) -> _Edges:
            if (path := session.path(item.uri)) is None:
                return []
            places = Places(session, workspace)
            is_file = item.kind == types.SymbolKind.File
            offset = -1 if is_file else places.offset(path, item.selection_range.start)
            found = []
            for other, spans in ask(workspace, path, offset).items():
                caller = other.source.path if ask is calls.incoming else path
                found.append((_item(places, other), [places.range(caller, *it) for it in spans]))
            return found

        return await session.analysis.run(query)

    @session.server.feature(types.CALL_HIERARCHY_INCOMING_CALLS)
    async def on_incoming(
        params: types.CallHierarchyIncomingCallsParams,
    ) -> list[types.CallHierarchyIncomingCall]:
        found = await edges(params.item, calls.incoming)
        return [types.CallHierarchyIncomingCall(*it) for it in found]

    @session.server.feature(types.CALL_HIERARCHY_OUTGOING_CALLS)
    async def on_outgoing(
        params: types.CallHierarchyOutgoingCallsParams,
    ) -> list[types.CallHierarchyOutgoingCall]:
        found = await edges(params.item, calls.outgoing)
        return [types.CallHierarchyOutgoingCall(*it) for it in found]


def _item(places: Places, it: calls.Callable) -> types.CallHierarchyItem:
    path = it.source.path
    return types.CallHierarchyItem(
        name=it.name,
        kind=SYMBOL_KINDS[it.kind],
        uri=places.uri(path),
        range=places.range(path, it.start, it.end),
        selection_range=places.range(path, it.name_start, it.name_end),
        detail=it.source.place.virtual if it.source.place.root else None,
    )
