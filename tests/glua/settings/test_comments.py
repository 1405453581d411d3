import pytest

from tests.glua.fixture import check


def test_our_line_comments(tmp_path):
    check(
        tmp_path,
        """
        print(one) -- toolgun: ignore
        print(two) // toolgun: ignore wrong-realm, undefined-global -- set by the host
        print(three) --[[ toolgun: ignore[undefined-global] ]]
        print(four) --[[ toolgun: ignore wrong-realm ]] -- expect: undefined-global
        -- toolgun: ignore undefined-global
        -- The host sets this.

        print(five)
        print(six) -- expect: undefined-global
        print(seven, "-- toolgun: ignore") -- expect: undefined-global
        print(nine) --[[ toolgun: ignore(wrong-realm) ]] -- expect: undefined-global
        print(eight) -- toolgun: ignore -- set by the host
        """,
    )


def test_our_file_comment(tmp_path):
    check(
        tmp_path,
        """
        -- lua/autorun/server/a.lua
        print(one, LocalPlayer()) -- expect: wrong-realm
        -- toolgun: ignore-file undefined-global
        -- lua/autorun/template.lua
        -- toolgun: ignore-file
        local {{name}} = 1
        """,
    )


def test_diagnostic_comments_with_the_peers_names(tmp_path):
    check(
        tmp_path,
        """
        ---@diagnostic disable-next-line: undefined-field, missing-parameter
        print(math.Clmap(1, 2, 3), math.Clamp(1))
        print(math.Clmap(1, 2, 3)) -- expect: unknown-member
        print(one) ---@diagnostic disable-line: undefined-global
        ---@diagnostic disable-next-line: need-check-nil
        print(two) -- expect: undefined-global
        ---@diagnostic disable: undefined-global
        print(three)
        ---@diagnostic enable: undefined-global
        print(four) -- expect: undefined-global
        ---@diagnostic disable-next-line: unknown-member
        print(math.Clmap(1, 2, 3))
        ---@diagnostic disable
        print(five, math.Clamp(1))
        if five -- expect: syntax-error
        end
        """,
    )


@pytest.mark.parametrize(
    ("comment", "advice"),
    [("ignore undefined-globl", "`undefined-global`?"), ("disable", "`ignore` or `ignore-file`")],
)
def test_a_misspelt_comment_silences_nothing_and_says_so(tmp_path, comment, advice):
    found = check(tmp_path, f"print(one) --[[ toolgun: {comment} ]] -- expect: undefined-global")
    assert [it.rule for it in found] == ["undefined-global", "invalid-settings"]
    assert advice in found[1].message
