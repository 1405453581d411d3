import ntpath
import posixpath
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from toolgun.errors import ToolgunError
from toolgun.running.game_files import path_parts
from toolgun.running.scratch import Scratch

PIECES = ["a", "B", "..", ".", "/", "\\", ":", "C:", " ", "nul", ".lua", "\0", "~", "é"]
paths = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@given(paths)
def test_an_accepted_game_path_stays_inside_on_every_system(path):
    try:
        parts = path_parts(path)
    except ToolgunError:
        return
    for system, root in [(ntpath, "D:\\game"), (posixpath, "/game")]:
        assert system.normpath(system.join(root, *parts)) == system.sep.join([root, *parts])


@given(paths)
def test_an_accepted_scratch_name_is_a_file_of_the_folder(name):
    scratch = Scratch(Path("addon"))
    try:
        path = scratch.path(name)
    except ToolgunError:
        return
    assert path.parent == scratch.folder
    assert ntpath.basename(path.name) == path.name
    assert path == scratch.path(path.name)
