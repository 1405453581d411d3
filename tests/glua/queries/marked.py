"""Projects in which `«` and `»` surround the places that a query must answer with."""

import re

from tests.glua import fixture


def load(root, project):
    """The workspace, the cursor's path and offset, and the marked places."""
    plain = re.sub("[«»]", "", project)
    expected = set()
    for name, text in fixture.split(project.replace("$0", "")).items():
        for number, match in enumerate(re.finditer("«(.*?)»", text)):
            start = match.start() - 2 * number
            expected.add((root / name, start, start + len(match[1])))
    return fixture.build(root, plain), *fixture.cursor(root, plain), expected


def check(root, query, project):
    workspace, path, offset, expected = load(root, project)
    found = query(workspace, path, offset)
    assert {(it.source.path, it.start, it.end) for it in found} == expected
    return found


def edited(text, edits):
    for edit in sorted(edits, key=lambda it: -it.start):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text
