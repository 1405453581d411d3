"""The names of the files in VPK and GMA archives."""

import lzma
import struct
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import Final, cast

from toolgun.maps.files import BadFile, opened

_MAX_STRING: Final = 1 << 20
_MAX_FILES: Final = 2_000_000


def names_in(path: Path) -> list[str]:
    """Raises BadFile."""
    try:
        with opened(path) as file:
            if path.suffix.lower() == ".vpk":
                from srctools.vpk import VPK

                return [it.filename for it in VPK(path)]
            # Older Workshop downloads are compressed as a whole.
            if file.read(1) == b"\x5d" and file.seek(0) == 0:
                return _gma_names(lzma.LZMAFile(file, format=lzma.FORMAT_ALONE))
            file.seek(0)
            return _gma_names(cast(BufferedIOBase, file))
    except (EOFError, struct.error) as error:
        raise BadFile(path, "This archive is cut short.") from error
    # srctools raises a bare Exception for a string that does not end.
    except Exception as error:
        if isinstance(error, BadFile):
            raise
        raise BadFile(path, f"This archive is damaged: {error}".partition("\n")[0]) from error


def _gma_names(stream: BufferedIOBase) -> list[str]:
    file = cast(BufferedReader, stream)
    magic, version = struct.unpack("<4sB16x", file.read(21))
    if magic != b"GMAD":
        raise ValueError("it does not start with GMAD")
    while version > 1 and _string(file):
        pass
    for _ in ("name", "description", "author"):
        _string(file)
    file.read(4)
    names: list[str] = []
    while struct.unpack("<I", file.read(4))[0]:
        names.append(_string(file).decode("utf-8", "replace"))
        struct.unpack("<qI", file.read(12))
        if len(names) > _MAX_FILES:
            raise ValueError(f"it lists over {_MAX_FILES} files")
    return names


def _string(file: BufferedReader) -> bytes:
    text = b""
    while len(text) < _MAX_STRING:
        if not (ahead := file.peek(1)):
            raise EOFError
        if (end := ahead.find(b"\0")) >= 0:
            return text + file.read(end + 1)[:-1]
        text += file.read(len(ahead))
    raise ValueError("a name in it does not end")
