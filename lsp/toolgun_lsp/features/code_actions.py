"""Quick fixes, and the action that applies all safe ones."""

from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries.actions import fix_all, quick_fixes
from toolgun_glua.text import printable
from toolgun_glua.workspace import Workspace
from toolgun_lsp.places import Places
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_current_text

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.toolgun"

_Actions = list[types.CodeAction]


def register(session: Session) -> None:
    options = types.CodeActionOptions(code_action_kinds=[QUICK_FIX, FIX_ALL])

    @session.server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)
    async def on_actions(params: types.CodeActionParams) -> _Actions | None:
        only = params.context.only

        def is_wanted(kind: str) -> bool:
            return any(f"{kind}.".startswith(f"{getattr(it, 'value', it)}.") for it in only or ())

        def query(workspace: Workspace, path: Path, positions: Positions) -> _Actions:
            places, actions = Places(session, workspace), []
            start, end = sorted(map(positions.offset, (params.range.start, params.range.end)))
            fixes = (
                quick_fixes(workspace, path, start, end) if not only or is_wanted(QUICK_FIX) else []
            )
            for finding, fix in fixes:
                place = finding.rule, positions.range(finding.start, finding.end)
                shown = [it for it in params.context.diagnostics if (it.code, it.range) == place]
                actions.append(
                    types.CodeAction(
                        title=printable(fix.title),
                        kind=QUICK_FIX,
                        diagnostics=shown or None,
                        is_preferred=finding.fixes[:1] == (fix,),
                        edit=places.changes([(path, fix.edits)]),
                    )
                )
            is_asked = is_wanted(FIX_ALL) if only else any(fix.safe for _, fix in fixes)
            if is_asked and (every := fix_all(workspace, path)):
                edit = places.changes([(path, every.edits)])
                actions.append(types.CodeAction(every.title, FIX_ALL, edit=edit))
            return actions

        # Findings from half an index would be wrong, and so would their fixes.
        await session.analysis.indexed.wait()
        found = await on_current_text(session, params.text_document.uri, query)
        if found is not None and not only:
            for more in session.more_actions:
                found += await more(params)
        return found
