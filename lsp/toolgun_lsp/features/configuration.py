"""Follow the editor's settings, whether it sends them or waits to be asked."""

from uuid import uuid4

from lsprotocol import types

from toolgun_lsp.session import Session
from toolgun_lsp.settings import SECTION, section_of


def register(session: Session) -> None:
    server, can_ask = session.server, session.capability("workspace.configuration")

    async def ask() -> None:
        params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        session.settings.update(
            next(iter(await server.workspace_configuration_async(params)), None)
        )

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def changed(params: types.DidChangeConfigurationParams) -> None:
        if (section := section_of(params.settings)) is None and can_ask:
            session.spawn(ask())
        else:
            session.settings.update(section)

    async def subscribe() -> None:
        method = types.WORKSPACE_DID_CHANGE_CONFIGURATION
        wish = types.Registration(str(uuid4()), method, {"section": SECTION})
        await server.client_register_capability_async(types.RegistrationParams([wish]))

    if can_ask:
        session.background.append(ask)
    if session.capability("workspace.did_change_configuration.dynamic_registration"):
        session.background.append(subscribe)
