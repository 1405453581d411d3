"""Give the language server what it may not import."""

import asyncio

from toolgun.maps.completion import MapStrings
from toolgun.process.editor_games import EditorGames
from toolgun.process.services import Services
from toolgun.tools.declare import Connection
from toolgun_lsp import server
from toolgun_lsp.host import Host


async def serve(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    services: Services,
    connection: Connection,
) -> None:
    wiki = services.wiki

    async def documentation(address: str) -> str:
        page = await asyncio.to_thread(wiki.markdown, address, whole=False)
        # Without the list of pages, the wiki is out of reach or its sync has only just begun.
        if page is None and await asyncio.to_thread(wiki.catalog) is not None:
            await services.wiki_keeper.fetch_page(address.partition("#")[0])
            page = await asyncio.to_thread(wiki.markdown, address, whole=False)
        return page or f"[Wiki page]({wiki.url(address)})"

    def name_client(name: str) -> None:
        connection.client = name

    from_maps = [MapStrings()]
    games = EditorGames(services, connection)
    host = Host(services.version, services.analysis, games, documentation, name_client, from_maps)
    await server.serve(reader, writer, host)
