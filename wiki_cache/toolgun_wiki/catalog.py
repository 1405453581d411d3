"""The API layer and what it still lacks, in one file: all that a warm `check` reads."""

from collections.abc import Iterable

import msgspec

from toolgun_wiki.addresses import last_name, page_of


class Catalog(msgspec.Struct, frozen=True):
    revision: bytes
    """The state of the store that this was made from."""
    listed: int
    cached: int
    missing_essential: list[str]
    missing_by_name: dict[str, list[str]]
    """The other pages not yet fetched, by the last name in their address, in lower case."""
    groups: dict[str, bytes]
    views: bytes = b""
    """As `Layer` takes them."""

    @property
    def whole(self) -> bool:
        return not self.missing_essential and not self.missing_by_name

    def missing_for(self, names: Iterable[str]) -> list[str]:
        """The pages to fetch so that code which uses these names checks as with the full wiki."""
        used = sorted(self.missing_by_name.keys() & {name.lower() for name in names})
        return [*self.missing_essential, *(a for name in used for a in self.missing_by_name[name])]

    def missing_among(self, wanted: Iterable[str]) -> list[str]:
        return [
            address
            for address in map(page_of, wanted)
            if address in self.missing_essential
            or address in self.missing_by_name.get(last_name(address), ())
        ]
