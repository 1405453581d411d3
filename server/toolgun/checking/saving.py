"""Replace a user's file so that a crash leaves either the old content or the new."""

import errno
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path


def replace(path: Path, content: bytes) -> None:
    """Symbolic links, the owner and permissions are kept. Raises OSError."""
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".toolgun-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            if sys.platform != "win32":
                # An administrator's fix must not take a server's files from the server's user.
                with suppress(PermissionError):
                    os.chown(draft, target.stat().st_uid, target.stat().st_gid)
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
