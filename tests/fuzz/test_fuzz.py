import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fuzz.targets import TARGETS

RUNS = {"glua": 300, "annotations": 500, "markup": 3000, "frames": 1000, "module": 100_000}


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_pass(name):
    seeds = TARGETS[name].seeds()
    assert seeds
    for seed in seeds:
        TARGETS[name].run(seed)


@pytest.mark.heavy
@pytest.mark.skipif(sys.platform != "linux", reason="atheris and libFuzzer are set up on Linux")
@pytest.mark.parametrize("name", RUNS)
def test_a_short_run(name, tmp_path):
    command = [sys.executable, "-m", "tests.fuzz", name, tmp_path, "-seed=1", f"-runs={RUNS[name]}"]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    # libFuzzer can go a few runs past its limit.
    assert int(re.search(r"Done (\d+) runs", done.stderr)[1]) >= RUNS[name]
