"""What is fuzzed in Python. Each target takes any bytes, and raises only at a fault of ours."""

import asyncio
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import Mock

import msgspec

from tests.glua.fixture import WHOLE
from tests.wiki.pages import PAGES
from toolgun.game.frames import NO_REALM, Frame, Kind
from toolgun.game.game import Game
from toolgun.game.link import Link
from toolgun_glua.rules.registry import RULES
from toolgun_glua.text import decode
from toolgun_glua.workspace import Workspace
from toolgun_wiki.digest import digest
from toolgun_wiki.page import Page
from toolgun_wiki.records import Source
from toolgun_wiki.render import render

FILE = Path("/nowhere/lua/autorun/fuzzed.lua")
ANNOTATED = "\nlocal function f(a, b) return a end\n{}\nT = {{}}\nprint(f(T, 1).x, T.x:y())"


def glua(data):
    text = decode(data)
    workspace = Workspace([], WHOLE)
    workspace.set_buffer(FILE, text)
    for finding in workspace.findings(FILE):
        assert finding.rule != "internal-error", finding.message
        assert finding.message.encode()
        for span in (finding, *(edit for fix in finding.fixes for edit in fix.edits)):
            assert 0 <= span.start <= span.end <= len(text), finding


def annotations(data):
    """Each line is a tag. They stand above a function and above a table."""
    tags = "\n".join(f"---@{line}" for line in decode(data).splitlines())
    glua((tags + ANNOTATED.format(tags)).encode(errors="surrogateescape"))


def markup(data):
    source = Source("lib.Name", 1, data.decode(errors="replace"))
    assert msgspec.msgpack.encode(digest(source))
    assert b"\x1b" not in render(Page(source), "https://wiki.test/gmod").encode()


def frames(data):
    """All that a game sends after its welcome."""

    async def receive():
        reader = asyncio.StreamReader()
        reader.feed_data(data)
        reader.feed_eof()
        address = Mock(port=1)
        game = Game(address, Link(reader, Mock()), lambda event: None)
        await game._reading
        assert game.gone
        for watcher in game._watchers.values():
            with suppress(asyncio.CancelledError):
                await watcher

    asyncio.run(receive())


def _glua_seeds():
    cases = Path(__file__).parents[1] / "glua" / "cases"
    examples = [text.encode() for rule in RULES.values() for text in (rule.bad, rule.good)]
    found = [b'_G.format("%s", 1) _G:format(1)']
    return found + examples + [path.read_bytes() for path in sorted(cases.rglob("*.lua"))]


def _annotation_seeds():
    return [
        b"param a? string|'x' text\nparam b fun(x: integer): Player[]\nreturn Entity, number",
        b"class (exact) A : B\nfield private x? A[]\nalias B A|nil\ntype table<string, A>",
        b"deprecated Use g.\noverload fun()\ndiagnostic disable-next-line: undefined-global",
    ]


def _frame_seeds():
    clock = struct.pack("<d", 1.5)
    status = Frame(Kind.STATUS, payload=b'{"realms":{"menu":"down","server":"up","client":"down"}}')
    error = b"[ERROR] lua/a.lua:1: no\n  1. f - lua/a.lua:1\n\n"
    others = [
        Frame(Kind.CONSOLE, NO_REALM, 0, clock + bytes(5) + error),
        Frame(Kind.EVENT, NO_REALM, 0, clock + b"realm_up\0server"),
        Frame(Kind.EVENT, "server", 0, clock + b"lua_error\0server\naddon\na.lua\t1\tf\0no"),
        Frame(Kind.EVENT, "client", 2, clock + b"report\0" + msgspec.msgpack.encode(["a", [1]])),
        Frame(Kind.LOST, "server", 1, b"realm_down"),
    ]
    # Each of these once ended the link's task with an exception.
    others += [
        Frame(Kind.STATUS, payload=b'{"realms":{"glient":"down"}}'),
        Frame(Kind.STATUS, payload=b'{"realms":{}}'),
        Frame(Kind.CONSOLE, payload=b"short"),
        Frame(Kind.EVENT, payload=clock + b"realm_up\0\xff"),
    ]
    return [status.encode() + frame.encode() for frame in others]


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]


TARGETS = {
    "glua": Target(glua, _glua_seeds),
    "annotations": Target(annotations, _annotation_seeds),
    "markup": Target(markup, lambda: [page.encode() for page in PAGES.values()]),
    "frames": Target(frames, _frame_seeds),
}
