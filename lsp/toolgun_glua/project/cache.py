"""Summaries and findings kept between runs. Anything amiss in the file means starting afresh."""

import os
import zlib
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import msgspec

from toolgun_glua.project.layout import Place
from toolgun_glua.project.source import Checked, Placement, Stamp
from toolgun_glua.summary.model import Summary


class Cached(msgspec.Struct, array_like=True):
    path: bytes
    key: bytes
    place: Place
    summary: Summary
    digest: bytes
    stamp: Stamp | None
    placement: Placement
    checked: Checked | None


class Snapshot(msgspec.Struct, array_like=True):
    conditions: str
    """Whatever else the findings depend on."""
    files: list[Cached]


def _code_version() -> bytes:
    """Changes with any file of the language package, so that no result outlives its code."""
    found = []
    for folder, _, names in os.walk(Path(__file__).parent.parent):
        for name in names:
            if name.endswith(".py"):
                status = os.stat(os.path.join(folder, name))
                found.append((name, status.st_size, status.st_mtime_ns))
    return blake2b(repr(sorted(found)).encode(), digest_size=8).digest()


class CacheFile:
    def __init__(self, folder: Path, roots: list[str]) -> None:
        name = blake2b(os.fsencode("\n".join(sorted(roots))), digest_size=12).hexdigest()
        self.path = folder / f"{name}.summaries"
        self._version = _code_version()

    def _header(self, payload: bytes | memoryview) -> bytes:
        return self._version + zlib.crc32(payload).to_bytes(4)

    def load(self) -> Snapshot | None:
        with suppress(OSError, msgspec.DecodeError):
            data = memoryview(self.path.read_bytes())
            if data[:12] == self._header(data[12:]):
                return msgspec.msgpack.decode(data[12:], type=Snapshot)
        return None

    def save(self, snapshot: Snapshot) -> None:
        """A cache that cannot be written only costs time."""
        draft = self.path.with_suffix(f".{os.getpid()}")
        with suppress(OSError, UnicodeEncodeError):
            payload = msgspec.msgpack.encode(snapshot)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("wb") as file:
                    file.writelines((self._header(payload), payload))
                draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)
