"""toolgun as `pip install .` gives it here, and as it does where there is no C compiler."""

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

_COMPILED = "*" + EXTENSION_SUFFIXES[-1]


class Builds(NamedTuple):
    installed: Path
    plain: Path | None
    """None if the install is not compiled either."""


def install(folder: Path) -> Builds:
    installed, plain = folder / "installed", folder / "plain"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", installed, Path(__file__).parents[1]], check=True)
    is_compiled = any(installed.rglob(_COMPILED))
    if is_compiled:
        shutil.copytree(installed, plain, ignore=shutil.ignore_patterns(_COMPILED))
    compileall.compile_dir(folder, quiet=1)
    return Builds(installed, plain if is_compiled else None)


@contextmanager
def using(build: Path) -> Iterator[None]:
    """The processes that start meanwhile run this build."""
    with patch.dict(os.environ, PYTHONPATH=str(build)):
        yield
