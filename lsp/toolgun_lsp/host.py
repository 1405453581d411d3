"""What the adapter needs from the process that hosts it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from toolgun_glua.queries.completion.strings import Supplier
from toolgun_glua.workspace import Workspace

T = TypeVar("T")


class Analysis(Protocol):
    """A workspace that other clients share. Jobs run on its thread, one at a time."""

    indexing: tuple[int, int] | None
    indexed: asyncio.Event
    failure: str
    listeners: list[Callable[[], None]]

    async def run(self, job: Callable[[Workspace], T]) -> T: ...

    async def run_steps(
        self, job: Callable[[Workspace], Iterable[T]], on_steps: Callable[[list[T]], object]
    ) -> None: ...

    async def scan(self) -> None: ...

    def scan_soon(self) -> None: ...

    def set_roots(self, owner: object, roots: Sequence[Path]) -> None: ...

    def set_buffer(self, owner: object, path: Path, text: str | None) -> None: ...


@dataclass(frozen=True)
class Host:
    version: str
    analysis: Analysis
    documentation: Callable[[str], Awaitable[str]]
    """For a wiki address, the page's text without signature and realm, and a link to it."""
    on_client_named: Callable[[str], None]
    more_strings: Sequence[Supplier] = ()
    """Further names for completion inside strings. They are asked on the analysis thread."""
