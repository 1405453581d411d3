"""Small addons, each modelled on a public bug report against another GLua tool."""

from pathlib import Path

import pytest

from tests.glua.fixture import assert_markers, load

CASES = sorted(Path(__file__).with_name("cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    assert_markers(load(case))
