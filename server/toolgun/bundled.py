"""Where toolgun's parts are. A wheel has Lua and C inside this package, a checkout at its top."""

from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("toolgun", "toolgun_glua", "toolgun_lsp", "toolgun_wiki")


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


def package_dirs() -> list[Path]:
    specs = (find_spec(name) for name in PACKAGES)
    return [Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin]


def is_compiled() -> bool:
    """Whether the install compiled the analysis. pip does not show that it could not."""
    return find_spec("toolgun_glua.compiled__mypyc") is not None


def installed_version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("toolgun")
    except PackageNotFoundError:
        return "checkout"
