"""The compiled build, which `pip install` makes where it can, passes the tests of the plain one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import write

CHECKOUT = Path(__file__).parents[2]
SUITES = ("tests/glua", "tests/server/check", "tests/lsp")


@pytest.mark.heavy
@pytest.mark.timeout(900)
def test_the_compiled_analysis_passes_the_same_tests(tmp_path):
    def python(*words, **options):
        done = subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # The user's own settings must not stop the compiling.
    settings = write(tmp_path / "settings", {"mypy/config": "[mypy]\nplugins = absent\n"})
    own = os.environ | {"XDG_CONFIG_HOME": str(settings), "PYTHONSAFEPATH": "1"}
    python("-m", "pip", "install", "--no-deps", "--target", tmp_path, CHECKOUT, env=own)
    compiled = {"cwd": CHECKOUT, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
    parser = python("-c", "import toolgun_glua.syntax.parser as it; print(it.__file__)", **compiled)
    assert Path(parser.strip()).is_relative_to(tmp_path)
    assert Path(parser.strip()).suffix != ".py"
    python("-m", "pytest", "--quiet", "-p", "no:cacheprovider", *SUITES, **compiled)
