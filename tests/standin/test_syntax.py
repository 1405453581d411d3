import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.standin.control import LuaError

LOOPS = [
    "for i = 1, 300 do %s end",
    "for _, i in ipairs(numbers) do %s end",
    "local n = 0 while n < 300 do n = n + 1 local i = n %s end",
    "local n = 0 repeat n = n + 1 local i = n %s until n == 300",
]


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("return !false, 1 != 1, true && 2, false || 3", (True, False, 2, 3)),
        ("return !1 == 2", False),
        ("return 8 // 2", 8),
        ("return 8 /* / 4 **/ / 2", 4),
        ("return '!= // /* continue'", "!= // /* continue"),
        ("local goto = 1 return goto", 1),
        ("return jit.version, (jit.status())", ("LuaJIT 2.1.0-beta3", True)),
    ],
)
def test_glua_tokens(game, code, value):
    assert game.eval("server", code) == value


@pytest.mark.parametrize("loop", LOOPS)
def test_continue_closes_upvalues_and_binds_to_the_inner_loop(game, loop):
    body = """
        local own = i
        kept[#kept + 1] = function() return own end
        for _ = 1, 2 do if true then continue end error("not skipped") end
        if i % 3 != 0 then continue end
        local later = 1000
        own = own + later
    """
    code = f"""
        local numbers, kept, values = {{}}, {{}}, {{}}
        for i = 1, 300 do numbers[i] = i end
        {loop % body}
        for i, get in ipairs(kept) do values[i] = get() end
        return values
    """
    assert game.eval("server", code) == [i if i % 3 else i + 1000 for i in range(1, 301)]


@pytest.mark.parametrize(
    "code",
    [
        "continue",
        "for i = 1, 2 do (function() continue end)() end",
        "local t = {} t.continue = 1",
        "/* never closed",
        "return 1 & 2",
        "return 1_000",
        "return 1LL",
        "local a = 1;;",
        "local a = 1 a += 1",
    ],
)
def test_refused_syntax(game, code):
    message = game.eval("server", f"return CompileString([[{code}]], 'sample', false)")
    assert message.startswith("sample:1: ")


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["/* a\n*/", "// b\n", "/*\r\n\r\n*/", "/**/", "\n", "--c\n"])))
def test_comments_keep_line_numbers(game, comments):
    before = "".join(comments)
    line = before.count("\n") + 1
    with pytest.raises(LuaError, match=f"^eval:{line}: here$"):
        game.eval("menu", before + " error('here')")


def test_define_baseclass_is_replaced_in_files_alone(game):
    (game.root / "garrysmod/lua/text.lua").write_text("return 'DEFINE_BASECLASS'")
    assert game.eval("server", "return include('text.lua'), 'DEFINE_BASECLASS'") == (
        "local BaseClass = baseclass.Get",
        "DEFINE_BASECLASS",
    )
