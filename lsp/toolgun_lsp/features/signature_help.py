"""Signature help, with each parameter's description from the wiki."""

import re
from pathlib import Path

from lsprotocol import types

from toolgun_glua.queries.signature_help import Form, Help, signature_help
from toolgun_glua.text import printable
from toolgun_glua.workspace import Workspace
from toolgun_lsp.positions import Positions
from toolgun_lsp.session import Session
from toolgun_lsp.typed import on_current_text

_OPTIONS = types.SignatureHelpOptions(["(", ","], retrigger_characters=[")"])
_ARGUMENT = re.compile(r"(?m)^\d+\. `([^`]+)` \(.*?\): (.+)")


def register(session: Session) -> None:
    takes_offsets = session.capability(
        "text_document.signature_help.signature_information.parameter_information"
        ".label_offset_support"
    )

    def markup(text: str) -> types.MarkupContent | None:
        formats = "signature_help.signature_information.documentation_format"
        return session.markup(text, formats) if text else None

    def translate(form: Form, page: str) -> types.SignatureInformation:
        described = dict(reversed(_ARGUMENT.findall(page))) | form.described
        label = session.positions(printable(form.label))
        parameters = [
            types.ParameterInformation(
                (label.position(start).character, label.position(end).character)
                if takes_offsets
                else label.text[start:end],
                markup(described.get(name, "")),
            )
            for name, (start, end) in zip(form.names, form.parameters, strict=True)
        ]
        active = len(parameters) if form.active is None else form.active
        return types.SignatureInformation(label.text, markup(form.summary), parameters, active)

    @session.server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, _OPTIONS)
    async def on_help(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
        def query(workspace: Workspace, path: Path, positions: Positions) -> Help | None:
            return signature_help(workspace, path, positions.offset(params.position))

        found = await on_current_text(session, params.text_document.uri, query)
        if found is None:
            return None
        address = found.forms[found.active].address
        page = await session.host.documentation.page(address) if address else ""
        signatures = [translate(it, page if it.address == address else "") for it in found.forms]
        return types.SignatureHelp(
            signatures, found.active, signatures[found.active].active_parameter
        )
