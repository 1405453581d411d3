import socket
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolgun.game.errors import GameError
from toolgun.packages.manifest import parse_manifest


def parse(*tools):
    complete = [{"name": "a", "description": "A"} | tool for tool in tools]
    return parse_manifest(msgspec.msgpack.encode({"tools": complete}))


def tool_with(**schema):
    return parse({"inputSchema": {"type": "object", **schema}}).tools[0]


@pytest.mark.parametrize(
    ("tools", "problem"),
    [
        ([], "0 tools"),
        ([{"name": f"t{n}"} for n in range(33)], "33 tools"),
        ([{}, {}], "two tools are named a"),
        *(([{"name": name}], "name must match") for name in ("A", "1a", "a-b", "a\n", "a" * 65)),
        ([{"description": " "}], "no description"),
        ([{"description": 5}], r"tools\[0\].description"),
        ([{"realm": "menu"}], "realm of a"),
        ([{"inputSchema": {"type": "string"}}], 'type = "object"'),
        ([{"inputSchema": {"type": "object", "title": "x" * 8192}}], "over 8 KB"),
        ([{"inputSchema": {"type": "object", "required": "x"}}], r"is wrong: \$.required"),
    ],
)
def test_limits(tools, problem):
    with pytest.raises(GameError, match=problem):
        parse(*tools)


def test_what_gterm_takes_is_taken():
    assert len(parse(*({"name": f"t{n}"} for n in range(32))).tools) == 32
    (tool,) = parse({"description": "x" * 600, "realm": " Server", "inputSchema": []}).tools
    assert (len(tool.description), tool.realm, tool.schema) == (512, "server", {"type": "object"})
    assert tool_with(properties=[], required=[]).schema["properties"] == {}
    nested = tool_with(properties={"enum": [], "b": {"items": [], "default": []}})
    assert nested.schema["properties"] == {"enum": {}, "b": {"items": {}, "default": []}}


def test_a_reference_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for reference in (f"http://127.0.0.1:{server.getsockname()[1]}/schema", "#"):
            with pytest.raises(GameError, match="leaves its schema, or never ends"):
                tool_with(**{"$ref": reference}).check({})
        with pytest.raises(BlockingIOError):
            server.accept()


WORDS = st.sampled_from(
    ["type", "properties", "items", "enum", "$schema", "pattern", "(", "object"]
)
VALUES = st.recursive(
    WORDS | st.integers(-2, 2) | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@given(VALUES, VALUES)
def test_any_schema_gives_a_verdict_or_a_named_error(schema, value):
    with suppress(GameError):
        tool = tool_with(properties={"x": schema})
        assert tool.schema["properties"].keys() == {"x"}
        tool.check({"x": value})
