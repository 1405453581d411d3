import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolgun_glua.api.builtin import BuiltinTable
from toolgun_glua.api.model import TYPES, Param, Signature
from toolgun_glua.api.signature import format_entry, format_signature
from toolgun_glua.api.view import Api
from toolgun_glua.realms import ALL, CLIENT, MENU


def entries(text, group="lib."):
    return BuiltinTable([text]).group(group).entries


def test_notation():
    found = entries(
        "# Note\n[lib.] client menu\n"
        "Get{A\n  B}(x, y?: number, fn: function(a, b: string -> boolean), ...) -> Vector"
        " -- Gets.\n"
        "Old(?) !deprecated -- Was. Use lib.GetA.\n"
        "Two(a: number)\nTwo()\n"
        "pi: number\n"
    )
    assert format_entry(found["GetB"]) == [
        "lib.GetB(x: number, y?: number, fn: function(a: string, b: string) -> boolean, ...)"
        " -> Vector"
    ]
    assert (found["GetA"].realms, found["GetA"].summary) == (CLIENT | MENU, "Gets.")
    assert (found["Old"].deprecated, found["Old"].signatures) == ("Use lib.GetA.", ())
    assert format_entry(found["Two"]) == ["lib.Two(a: number)", "lib.Two()"]
    assert format_entry(found["pi"]) == ["lib.pi: number"]


@pytest.mark.parametrize("line", ["F(a)", "F(a: number", "F() !typo", "x: number\nx: string", "x"])
def test_a_mistake_in_the_table_is_refused(line):
    with pytest.raises(ValueError):
        entries(f"[lib.] client\n{line}")


names = st.sampled_from(["a", "width", "x2"])
types = st.sampled_from(["any", "Entity|nil", "table<Player>", "number{FCVAR}"])
params = st.lists(st.builds(Param, names, types, st.booleans()), max_size=5).map(tuple)


@given(st.builds(Signature, params, st.lists(types, max_size=3).map(tuple)))
def test_a_formatted_signature_reads_back(signature):
    assert entries(f"[lib.] client\nF{format_signature(signature)}")["F"].signatures == (signature,)


def test_the_shipped_table_hangs_together():
    api = Api()
    for group in api.groups():
        members = api.members(group)
        assert members, group
        if group.endswith(":"):
            assert api.get(TYPES, group[:-1]), group
        elif group.endswith("."):
            outer, dot, name = group[:-1].rpartition(".")
            library = api.get(outer + dot, name)
            assert all(it.realms & ~library.realms == 0 for it in members.values()), group
        for entry in members.values():
            assert entry.realms, entry
            assert entry.summary or group == TYPES or entry.kind == "library", entry
            for signature in entry.signatures:
                assert all(re.fullmatch(r"\w+|\.\.\.", it.name) for it in signature.params), entry
    assert all(api.get(TYPES, it.type) for it in api.members(TYPES).values() if it.type)


@pytest.mark.parametrize("name", ["SERVER", "CLIENT", "MENU_DLL", "_G", "color_white"])
def test_globals_that_any_realm_reads(name):
    assert Api().get("", name).realms == ALL
