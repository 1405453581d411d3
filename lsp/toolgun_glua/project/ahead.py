"""Summarise a large workspace's biggest files in other processes, while this one does the rest.

A result is used only for the very text that it was made from. If a process fails, its files are
summarised here, so nothing depends on it but time.
"""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

import msgspec

from toolgun_glua.project import disk
from toolgun_glua.project.source import Comments, Source
from toolgun_glua.rules.registry import unchecked
from toolgun_glua.settings import comments
from toolgun_glua.summary.build import only, summarise
from toolgun_glua.summary.model import Summary
from toolgun_glua.summary.recorder import Identity
from toolgun_glua.syntax.tree import Tree

START_COST: Final = 500_000
"""Starting a process takes as long as summarising about this many bytes."""
_MAX_PROCESSES: Final = 3
_PATIENCE_SECONDS: Final = 120


class Made(msgspec.Struct, array_like=True):
    digest: bytes
    summary: Summary
    comments: Comments | None


def make(text: str, digest: bytes, identity: Identity) -> tuple[Made, Tree | None]:
    try:
        summary, tree = summarise("" if disk.describes_engine(text) else text, identity)
        return Made(digest, summary, comments.read(tree.tokens)), tree
    except Exception as error:
        return Made(digest, only(unchecked(error)), None), None


def with_help(sources: Sequence[Source]) -> Iterator[tuple[Source, Made | None] | None]:
    """Each source once, with its summary if another process made it. None while waiting."""
    shares = _shares(sources)
    given = {source for share in shares for source in share}
    if not given:
        yield from ((source, None) for source in sources)
        return
    from concurrent.futures import ThreadPoolExecutor, wait

    pool = ThreadPoolExecutor(len(shares))
    runs = [pool.submit(_run, share) for share in shares]
    pool.shutdown(wait=False)
    yield from ((source, None) for source in sources if source not in given)
    for share, run in zip(shares, runs, strict=True):
        while not wait([run], 0.003).done:
            yield None
        for source, encoded in zip(share, run.result(), strict=True):
            yield source, msgspec.msgpack.decode(encoded, type=Made) if encoded else None


def _shares(sources: Sequence[Source]) -> list[list[Source]]:
    """The big files go elsewhere, which also keeps each step here short."""
    unread = (it for it in sources if not it.digest)
    sizes = {it: stamp.size for it in unread if (stamp := disk.stamp_of(it.path))}
    total = sum(sizes.values())
    count = min(_cores() - 1, _MAX_PROCESSES, total // (3 * START_COST))
    shares: list[list[Source]] = [[] for _ in range(count)]
    room = [(total - START_COST) // (count + 1)] * count
    for source in sorted(sizes, key=sizes.__getitem__, reverse=True) if count else ():
        emptiest = room.index(max(room))
        if sizes[source] <= room[emptiest]:
            shares[emptiest].append(source)
            room[emptiest] -= sizes[source]
    return [share for share in shares if share]


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _run(share: list[Source]) -> Sequence[bytes]:
    import subprocess

    with suppress(OSError, subprocess.SubprocessError, msgspec.DecodeError, UnicodeEncodeError):
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=msgspec.msgpack.encode(
                [(os.fsencode(it.path), it.place.identity) for it in share]
            ),
            capture_output=True,
            check=True,
            timeout=_PATIENCE_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return msgspec.msgpack.decode(done.stdout, type=list[bytes])
    return [b""] * len(share)


def _serve() -> None:
    gc.set_threshold(200_000)
    files = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=list[tuple[bytes, Identity]])
    results = []
    for path, identity in files:
        try:
            text = disk.read(Path(os.fsdecode(path)))
            results.append(msgspec.msgpack.encode(make(text, disk.digest_of(text), identity)[0]))
        except (disk.Refused, UnicodeEncodeError):
            results.append(b"")
    sys.stdout.buffer.write(msgspec.msgpack.encode(results))


if __name__ == "__main__":
    _serve()
