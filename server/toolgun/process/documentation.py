"""Wiki pages as an editor shows them, kept so that a hover seldom waits for one."""

import asyncio

from toolgun.process.wiki_keeper import WikiKeeper
from toolgun_wiki.catalog import Catalog
from toolgun_wiki.errors import WikiError
from toolgun_wiki.wiki import Wiki

_KEPT_PAGES = 2000


class Documentation:
    def __init__(self, wiki: Wiki, keeper: WikiKeeper) -> None:
        self._wiki, self._keeper = wiki, keeper
        self._catalog: Catalog | None = None
        self._kept: dict[str, str | None] = {}
        """What was read under that catalog."""

    async def page(self, address: str) -> str:
        page = self._is_kept(address) and self._kept[address]
        page = page or await self._read(address)
        # Without the list of pages, the wiki is out of reach or its sync has only just begun.
        if page is None and self._catalog is not None:
            await self._keeper.fetch_page(address.partition("#")[0])
            page = await self._read(address)
        return page or f"[Wiki page]({self._wiki.url(address)})"

    async def read_ahead(self, address: str) -> bool:
        if not self._is_kept(address):
            await self._read(address)
        return self._catalog is not None

    def _is_kept(self, address: str) -> bool:
        return address in self._kept and self._catalog is self._wiki.catalog()

    async def _read(self, address: str) -> str | None:
        def read() -> tuple[Catalog | None, str | None]:
            try:
                return self._wiki.catalog(), self._wiki.markdown(address, whole=False)
            except WikiError:
                # The rest of a hover is still of use, and the wiki's own tools name the cause.
                return None, None

        catalog, page = await asyncio.to_thread(read)
        if catalog is not self._catalog or len(self._kept) == _KEPT_PAGES:
            self._catalog, self._kept = catalog, {}
        if catalog is not None:
            self._kept[address] = page
        return page
