"""What the benchmarks of the stand-in game share: a scratch folder, and a stopwatch."""

import os
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.report import p95
from tests.support import isolation


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """toolgun keeps its files in there. It has no wiki, unless TOOLGUN_WIKI_URL names one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder, wiki = Path(name).resolve(), os.environ.get("TOOLGUN_WIKI_URL")
        os.environ |= isolation(folder / "home") | ({"TOOLGUN_WIKI_URL": wiki} if wiki else {})
        yield folder


async def measure(
    label: str,
    action: Callable[[], Awaitable[object]],
    runs: int = 30,
    prepare: Callable[[int], object] = lambda run: None,
) -> None:
    """Print how long `action` takes. `prepare` runs before each turn, and is not timed."""
    times = []
    for run in range(runs):
        prepare(run)
        start = time.perf_counter()
        await action()
        times.append((time.perf_counter() - start) * 1000)
    tail = f", p95 {p95(times):.2f} ms" if runs >= 20 else ""
    print(f"{label}: first {times[0]:.2f} ms, median {statistics.median(times):.2f} ms{tail}")
