from hypothesis import given
from hypothesis import strategies as st

from toolgun_glua.api.view import Api
from toolgun_glua.queries.game_errors import (
    MAX_ON_A_LINE,
    Frame,
    Lines,
    RaisedError,
    game_findings,
)
from toolgun_glua.workspace import Workspace

OTHERS = st.lists(st.integers(), max_size=8, unique=True)


@given(OTHERS, OTHERS, OTHERS, OTHERS, st.sampled_from(["\n", "\r\n"]))
def test_a_line_is_followed_through_edits_around_it(above, below, new_above, new_below, newline):
    def text(first, line, last, newline="\n"):
        return newline.join([*(f"a({n})" for n in first), line, *(f"b({n})" for n in last)])

    old = text(above, "fails()", below)
    assert Lines(old, text(new_above, "fails()", new_below, newline)).follow(len(above)) == len(
        new_above
    )
    assert Lines(old, text(new_above, "fails(1)", new_below, newline)).follow(len(above)) is None


def test_an_editor_s_own_decoding_is_no_edit():
    assert Lines('x("caf\udce9")', '\nx("café")').span(0) == (1, 10)
    assert Lines("x()", "x()").span(7) is None


def test_one_line_shows_only_its_latest_messages(tmp_path):
    path, workspace = tmp_path / "a.lua", Workspace([], Api())
    workspace.set_buffer(path, "x()")
    errors = [RaisedError(f"no {n}", "server", 2, (Frame(path, 0, "x()"),)) for n in range(50)]
    findings = game_findings(workspace, errors)
    assert len(findings) == MAX_ON_A_LINE
    assert findings[0].message == "no 49 (server, 2 times)"
