"""Give the language server what it may not import."""

import asyncio

from toolgun.process.services import Services
from toolgun.tools.declare import Connection
from toolgun_glua.api.model import Entry
from toolgun_lsp import server
from toolgun_lsp.host import Host


async def serve(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    services: Services,
    connection: Connection,
) -> None:
    wiki = services.wiki

    async def documentation(entry: Entry) -> str:
        if not entry.address:
            return entry.summary
        page = await asyncio.to_thread(wiki.documentation, entry)
        if page is None:
            await services.wiki_keeper.fetch_page(entry.address)
            page = await asyncio.to_thread(wiki.documentation, entry)
        return page or f"{entry.summary}\n\n[Wiki page]({wiki.url(entry.address)})"

    def name_client(name: str) -> None:
        connection.client = name

    await server.serve(
        reader, writer, Host(services.version, services.analysis, documentation, name_client)
    )
