import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.wiki.pages import PAGES, arg, library
from toolgun_wiki.digest import digest
from toolgun_wiki.page import Page
from toolgun_wiki.records import Source
from toolgun_wiki.render import render

BASE = "https://wiki.test/gmod"


def rendered(address, markup=None, **options):
    source = Source(address, 1, PAGES[address] if markup is None else markup)
    return render(Page(source), BASE, **options)


def tokens(markdown):
    parser = MarkdownIt("commonmark")
    parser.validateLink = lambda url: True
    for block in parser.parse(markdown):
        yield block
        yield from block.children or ()


def test_function():
    assert (
        rendered("Entity:SetPos")
        == f"""# Entity:SetPos

```lua
Entity:SetPos(position: Vector)
```

Realm: client and server

Moves the entity to a place.

> **Note:** Physics may undo it.

## Arguments

1. `position` (`Vector`): Where to go.

## Example

Lifts [a player]({BASE}/Player) that is low down.

```lua
if ply:GetPos().z < 0 and a<b then
\tply:SetPos( Vector( 0, 0, 10 ) )
end
```

Output:

The player moves.

[Wiki page]({BASE}/Entity:SetPos)"""
    )


def test_guide():
    assert (
        rendered("Networking_Basics")
        == f"""# Networking Basics

## Why network?
The server and its clients share no variables. Use [net.Start]({BASE}/net.Start) to pass data.
[diagram.png](https://files.facepunch.com/wiki/files/1a/2b.png)

### Limits

> **Warning:** Never trust a client.

```lua
if #data < 64 then net.Start("<page>") end
```

Press `F1`, or read [the states]({BASE}/States).

[Wiki page]({BASE}/Networking_Basics)"""
    )


def test_overloads_and_callbacks():
    assert "## Arguments (form 2)\n\n1. `other` (`Vector`)" in rendered("Global.Vector")
    assert "2. `run` (`function`): The function receives:\n\n   1. `ply` (`Player`)" in rendered(
        "concommand.Add"
    )


def test_hover_form_leaves_out_what_a_hover_has_or_cannot_fit():
    text = rendered("Entity:SetPos", whole=False)
    assert text.startswith("Moves the entity")
    assert "Where to go" in text
    assert "```" not in text


def test_one_item():
    text = rendered("Enums/KEY", item="KEY_E")
    assert "`KEY_E = 15`" in text
    assert "KEY_END" not in text
    assert "`start` (`Vector`, default" in rendered("Structures/Trace", item="start")


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("a table<Player> &amp; `x &lt; 1`", r"a table\<Player> & `x < 1`"),
        ("[run](javascript:alert(1))", "run"),
        ('<a href="file:///etc/passwd">open</a>', "open"),
        ("![](https://a.test/b.png)", "[Image](https://a.test/b.png)"),
        ("[x][](#)(javascript:x)", r"[x\](javascript:x)"),
        ("[move](Entity:SetPos)", f"[move]({BASE}/Entity:SetPos)"),
        ("\x1b[2Jclear&#27;\x9b", "[2Jclear"),
        ("<b>bold</b><!-- hidden -->", "**bold**"),
        ("<ul><li>one</li><li>two</li></ul>", "- one\n- two"),
        ("<table><tr><th>a</th></tr><tr><td>1</td></tr></table>", "| a |\n| --- |\n| 1 |"),
        ("\t* one\n\t  * two", "* one\n  * two"),
        ("<added>2024.01.04</added>", "> **Added in 2024.01.04.**"),
        ('<rendercontext hook="true" type="2D"/>', "> **Rendering:** Provides a 2D context."),
    ],
)
def test_prose(markup, markdown):
    assert rendered("A_Guide", markup, whole=False).rpartition("\n\n")[0] == markdown


PIECES = [
    *"<>`\\[]()!:|\n\t #*-\x1b",
    *("```", "~~~", "\n\n", "&lt;", "&#96;", "<!--", "-->", "](", "x", "1. ", "> ", "    "),
    *("javascript:x", "](javascript:x)", "[x]: data:x", "https://a.test", "<https://a.test>"),
    *("[x]", "[](#)", "(javascript:x)", "<1@a.test>", "script>", "(https://a.test)"),
    *("<script>", "<img src=x>", '<a href="vbscript:x">', '<upload src="//a.test/`" name="<i>">'),
    *("<page text='<b>]'>", "<arg name='`' type='<i>'>", "<item key='<b>'>", "<bug issue='1'>"),
    *(
        f"<{slash}{name}>"
        for slash in ("", "/")
        for name in re.findall(
            r"\w+",
            "a b li span pre key page code note callback arg args description function example"
            " output enum items title",
        )
    ),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markup_gives_inert_markdown(text):
    for page in (("A_Guide", text), library("lib.Run", "Shared", text, [arg("a", "any", text)])):
        assert "\x1b" not in repr(digest(Source(page[0], 1, page[1]))).replace("\\x1b", "\x1b")
        markdown = rendered(*page)
        assert "\x1b" not in markdown
        for token in tokens(markdown):
            assert token.type not in ("html_block", "html_inline", "image"), markdown
            if token.type == "link_open":
                assert re.match("https?://", token.attrs["href"]), markdown


def test_deep_nesting_keeps_the_text():
    assert "core" in rendered("A_Guide", "<note>" * 5000 + "core")
