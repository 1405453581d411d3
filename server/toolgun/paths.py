"""Paths that an agent, or a file of the workspace, names."""

import os
from contextlib import suppress
from pathlib import Path

from toolgun.errors import ToolgunError


def is_remote(written: str, folder: Path) -> bool:
    """Whether it names a device, or a share other than the folder's.

    Windows signs in to a network path as soon as it is looked at.
    """
    spelt, share = written.replace("\\", "/").lower(), Path(folder.anchor).as_posix().lower()
    on_same_share = share.startswith("//") and spelt.startswith(share)
    return spelt.startswith(("//", "/??/")) and not on_same_share


def label_of(root: Path, path: Path) -> str:
    """How answers name a file: from the root if it is inside, with forward slashes."""
    with suppress(ValueError):
        path = path.relative_to(root)
    return path.as_posix()


def from_root(root: Path, written: str) -> Path:
    """Absolute, or from the workspace's root. Agents on any system write either slash."""
    if "\0" in written:
        raise ToolgunError("A path cannot hold a NUL character.")
    if is_remote(written, root):
        raise ToolgunError(f"{written} is a network or device path. Open it as the workspace.")
    return Path(os.path.abspath(root / os.path.expanduser(written.replace("\\", "/"))))
