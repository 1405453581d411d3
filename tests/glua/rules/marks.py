"""Markers for some rules alone, so that a fixture need not satisfy all the others."""

import re

from tests.glua.fixture import build


def check_rules(root, project, rules):
    """Assert that these rules report exactly the `-- expect:` lines, and return the findings."""
    workspace = build(root, project)
    expected, actual, found = set(), set(), []
    for path in workspace.files():
        text, name = workspace.text(path), path.relative_to(root).as_posix()
        for marker in re.finditer(r"-- expect: ([\w-]+)", text):
            expected.add((name, text.count("\n", 0, marker.start()) + 1, marker[1]))
        for finding in workspace.findings(path):
            if finding.rule in (*rules, "internal-error", "syntax-error"):
                actual.add((name, text.count("\n", 0, finding.start) + 1, finding.rule))
                found.append(finding)
    assert actual == expected, [finding.message for finding in found]
    return found
