import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol.types import Position

from toolgun_lsp.positions import Positions
from toolgun_lsp.uris import Folders, file_name, named_folders

UNITS = {
    "utf-8": lambda text: len(text.encode()),
    "utf-16": lambda text: sum(1 + (ord(c) > 0xFFFF) for c in text),
    "utf-32": len,
}
texts = st.lists(st.sampled_from(["a", "é", "😀", "\n", "\r\n", "\f", "\u2028", "\x85"])).map(
    "".join
)


@given(texts, texts, st.sampled_from(list(UNITS)))
def test_positions_count_as_the_specification_does(before, after, encoding):
    lines = re.split("\r?\n", before)
    expected = Position(len(lines) - 1, UNITS[encoding](lines[-1]))
    positions = Positions(before + after, encoding)
    assert positions.position(len(before)) == expected
    assert positions.offset(expected) == len(before)


def test_positions_past_the_end_stop_there():
    positions = Positions("é😀\r\nb", "utf-16")
    assert [positions.offset(Position(*p)) for p in ((0, 2), (0, 99), (7, 0))] == [1, 2, 5]


@pytest.mark.parametrize(
    ("uri", "platform", "name"),
    [
        ("file:///c%3A/Program%20Files%20%28x86%29/a.lua", "win32", "c:/Program Files (x86)/a.lua"),
        ("file:///C:/caf%C3%A9/a+b.lua", "win32", "C:/café/a+b.lua"),
        ("file://C:/a.lua", "win32", "C:/a.lua"),
        ("file://wsl%24/Debian/a.lua", "win32", "//wsl$/Debian/a.lua"),
        ("file://localhost/srv/a.lua", "linux", "/srv/a.lua"),
        ("file:/srv/caf%E9.lua", "linux", "/srv/caf\udce9.lua"),
        ("file:///a%00.lua", "linux", None),
        ("git:/srv/a.lua?ref", "linux", None),
        ("untitled:Untitled-1", "linux", None),
    ],
)
def test_uris_as_editors_spell_them(uri, platform, name):
    assert file_name(uri, platform) == name


def test_the_newest_way_to_name_a_root_wins(tmp_path):
    a, b, c = (tmp_path / name for name in "abc")
    assert named_folders([a.as_uri()], b.as_uri(), str(c)) == [a]
    assert named_folders([], b.as_uri(), str(c)) == [b]
    assert named_folders([None], 5, str(c)) == [c]
    assert named_folders([]) == []


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 11), ("utf-16", 8)])
def test_places_far_along_a_line(encoding, width):
    positions = Positions("😀\n" + "é😀 word" * 300, encoding)
    for word in range(300):
        assert positions.span(2 + 7 * word, 9 + 7 * word) == (1, width * word, width)


def test_a_uri_follows_a_change_of_letter_case(tmp_path):
    class Caseless(type(tmp_path)):
        """Compares as a Windows path does."""

        def __hash__(self):
            return hash(str(self).lower())

        def __eq__(self, other):
            return str(self).lower() == str(other).lower()

    folders = Folders()
    for name in ("Shop.lua", "shop.lua"):
        assert folders.uri(Caseless(tmp_path, name)).endswith(name)
