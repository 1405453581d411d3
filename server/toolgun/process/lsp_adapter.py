"""Give the language server what it may not import."""

import asyncio
from importlib import import_module

from toolgun.maps.completion import MapStrings
from toolgun.process.editor_games import EditorGames
from toolgun.process.services import Services
from toolgun.tools.declare import Connection
from toolgun_lsp import server
from toolgun_lsp.host import Host
from toolgun_wiki.catalog import Catalog

_KEPT_PAGES = 256


async def serve(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    services: Services,
    connection: Connection,
) -> None:
    wiki = services.wiki
    kept: dict[str, tuple[Catalog, str]] = {}

    def read(address: str) -> tuple[Catalog | None, str | None]:
        return wiki.catalog(), wiki.markdown(address, whole=False)

    async def documentation(address: str) -> str:
        # Beside a busy analysis, each call into the database costs a wait for the interpreter.
        if address in kept and kept[address][0] is wiki.catalog():
            return kept[address][1]
        catalog, page = await asyncio.to_thread(read, address)
        # Without the list of pages, the wiki is out of reach or its sync has only just begun.
        if page is None and catalog is not None:
            await services.wiki_keeper.fetch_page(address.partition("#")[0])
            catalog, page = await asyncio.to_thread(read, address)
        if page and catalog:
            if len(kept) == _KEPT_PAGES:
                kept.clear()
            kept[address] = catalog, page
        return page or f"[Wiki page]({wiki.url(address)})"

    def name_client(name: str) -> None:
        connection.client = name

    def warm_up() -> None:
        """The first page costs as much as ten, for all that it loads."""
        import_module("toolgun_wiki.render")
        read("Global.print")

    from_maps = [MapStrings()]
    games = EditorGames(services, connection)
    host = Host(
        services.version, services.analysis, games, documentation, name_client, from_maps, warm_up
    )
    await server.serve(reader, writer, host)
