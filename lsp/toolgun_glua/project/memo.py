"""Results of queries that rest on facts alone, each kept until a name that it looked up changes."""

from collections.abc import Hashable, Set
from typing import Any, Final

_KEPT: Final = 200


class Memo:
    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[Any, Set[str]]] = {}

    def get(self, key: Hashable) -> Any:
        if kept := self._kept.pop(key, None):
            self._kept[key] = kept
        return kept[0] if kept else None

    def keep(self, key: Hashable, result: object, needs: Set[str]) -> None:
        self._kept[key] = result, needs
        if len(self._kept) > _KEPT:
            del self._kept[next(iter(self._kept))]

    def outdate(self, touched: Set[str]) -> None:
        self._kept = {key: it for key, it in self._kept.items() if touched.isdisjoint(it[1])}

    def clear(self) -> None:
        self._kept.clear()
