from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from toolgun.game.errors import GameError
from toolgun.testing.reports import junit
from toolgun.testing.suites import Case, Results

TEXT = st.text(st.characters(), max_size=8)
STATUS = st.sampled_from(["passed", "failed", "skipped", "empty"])


@given(st.lists(st.builds(Case, TEXT, TEXT, STATUS, TEXT, message=TEXT), max_size=5), st.booleans())
def test_junit_parses_and_its_counts_match_its_elements(cases, broke_off):
    results = Results(cases, interruption=GameError("realm_lost", "<\0>") if broke_off else None)
    root = ElementTree.fromstring(junit(results))
    tags = {"tests": "testcase", "failures": "failure", "skipped": "skipped", "errors": "error"}
    for attribute, tag in tags.items():
        assert int(root.get(attribute)) == len(list(root.iter(tag)))
    assert int(root.get("tests")) == len(cases) + broke_off
