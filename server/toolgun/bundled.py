"""The parts of toolgun that are not Python. A wheel has them in this package, a checkout on top."""

from pathlib import Path


def _folder(name: str) -> Path:
    package = Path(__file__).resolve().parent
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parents[1]) / name


def agent_dir() -> Path:
    """The Lua agent that runs in the game."""
    return _folder("lua")


def native_dir() -> Path:
    """The source of the native module."""
    return _folder("native")
