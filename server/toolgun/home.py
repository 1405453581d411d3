"""Where toolgun keeps its files."""

import os
from pathlib import Path


def _folder(platform_kind: str, name: str) -> Path:
    if home := os.environ.get("TOOLGUN_HOME"):
        return Path(home).absolute() / name
    import platformdirs

    base: Path = getattr(platformdirs.PlatformDirs("toolgun", appauthor=False), platform_kind)
    return base / name


def cache(name: str) -> Path:
    """A folder for what can be computed again at no cost to the user."""
    return _folder("user_cache_path", name)


def data(name: str) -> Path:
    """A folder for what users would miss: the wiki, API dumps, consents."""
    return _folder("user_data_path", name)


def state(name: str) -> Path:
    """A folder for discovery files and logs."""
    return _folder("user_state_path", name)


def name_for(*key: str | Path) -> str:
    """A file name that stands for the key, whatever characters that has."""
    from hashlib import sha256

    return sha256(ascii([str(part) for part in key]).encode()).hexdigest()[:20]
