"""Build products, made once under .tools/ and shared by tests that run in parallel."""

import hashlib
import platform
import shutil
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[1] / ".tools" / "standin"


class StandinError(Exception):
    """The stand-in could not be built, or did not do what it was told."""


class UnsupportedSystem(StandinError):
    """tests/conftest.py skips the test that meets this."""


def cached(name: str, inputs: Iterable[Path | str], make: Callable[[Path], object]) -> Path:
    """The folder that `make` fills. It runs again only when a file or text of `inputs` changes."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise UnsupportedSystem("the stand-in game and Wine need x86-64 Linux")
    digest = hashlib.sha256()
    for item in inputs:
        digest.update(item.read_bytes() if isinstance(item, Path) else item.encode())
    folder = CACHE / f"{name}-{digest.hexdigest()[:12]}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with FileLock(CACHE / f"{name}.lock"):
            if not folder.exists():
                partial = CACHE / f"{name}.partial"
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                make(partial)
                partial.rename(folder)
    return folder


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    if not shutil.which(command[0]):
        raise StandinError(f"building the stand-in needs {command[0]}: run scripts/setup")
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise StandinError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
