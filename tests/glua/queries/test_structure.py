"""Symbols, calls, folds, selections and fixes."""

import contextlib
import random
import textwrap
from itertools import pairwise

import pytest

from tests.glua import fixture
from tests.glua.queries import marked
from toolgun_glua.queries import actions, calls, navigation, ranges, rename, search
from toolgun_glua.queries.hover import hover
from toolgun_glua.queries.outline import document_symbols

SHOP = textwrap.dedent("""\
    -- The shop.
    -- It sells.
    Shop = { tax = 1, Round = function(n) end }
    local function log(text)
        local line = text
    end
    function Shop:Sell(item)
        timer.Simple(1, function() log(item) end)
        if item then
            hook.Run("Sold", item)
        else
            print([[
                nothing
            ]])
        end
    end
    --#region Events
    hook.Add("Sold", "thanks", function()
        log("thanks")
    end)
    net.Receive("buy", function() Shop:Sell() end)
    --#endregion
    log()
    """)


@pytest.fixture
def shop(tmp_path):
    workspace = fixture.build(tmp_path, SHOP)
    return workspace, workspace.files()[0]


def test_outline(shop):
    found = document_symbols(*shop)
    assert [(it.kind, it.name, it.detail) for it in found] == [
        ("table", "Shop", ""),
        ("function", "log", "(text)"),
        ("method", "Shop:Sell", "(item)"),
        ("hook", "Sold", 'hook.Add "thanks"'),
        ("net message", "buy", "net.Receive"),
    ]
    assert [it.name for it in found[0].children] == ["tax", "Round"]
    assert found[1].children == []


def test_search_ranks_and_takes_scattered_letters(shop):
    def names(query):
        return [it.name for it in search.search(shop[0], query)]

    assert names("shop")[0] == "Shop"
    assert names("Shop.sell") == names("shpsll") == ["Shop:Sell"]
    assert names("log") == ["log"]
    assert names("[^]\\") == []


def test_calls(shop):
    def names(ask, word):
        (item,) = calls.callables_at(*shop, SHOP.index(word))
        return [it.name for it in ask(*shop, item.name_start)]

    assert names(calls.incoming, "log()") == ["Shop:Sell", 'hook.Add("Sold")', "example.lua"]
    assert names(calls.outgoing, "Sell(item") == ["log", 'hook.Add("Sold")']
    assert names(calls.incoming, "Sell(item") == ['net.Receive("buy")']
    assert names(calls.incoming, 'Sold", "thanks') == ["Shop:Sell"]
    assert [it.name for it in calls.outgoing(*shop, -1)] == ["log"]


def test_folds(shop):
    assert [(it.first, it.last, it.kind) for it in ranges.folds(*shop)] == [
        (0, 1, "comment"),
        (3, 4, "code"),
        (6, 14, "code"),
        (8, 9, "code"),
        (10, 13, "code"),
        (11, 12, "code"),
        (16, 21, "region"),
        (17, 18, "code"),
    ]


def test_selections(shop):
    spans = ranges.selections(*shop, SHOP.index('Sold", item'))
    texts = [SHOP[start:end] for start, end in reversed(spans)]
    assert texts[:4] == ["Sold", '"Sold"', '"Sold", item', 'hook.Run("Sold", item)']


@pytest.mark.parametrize(
    "text",
    [
        "if CLIENT then\r\n\tpritn(1)\r\nend",
        "print([[\n]], pritn(1))",
        "--[[\n]] pritn(1)",
        "-- toolgun: ignore deprecated -- why\npritn(1)",
        "pritn(1) -- toolgun: ignore deprecated",
    ],
)
def test_every_quick_fix_removes_its_finding(tmp_path, text):
    workspace = fixture.build(tmp_path, "")
    (path,) = workspace.files()
    workspace.set_buffer(path, text)
    at = text.index("pritn")
    offered = actions.quick_fixes(workspace, path, at, at)
    assert [fix.title for _, fix in offered][-2:] == [
        "Suppress undefined-global on this line",
        "Suppress undefined-global in this file",
    ]
    assert "print" in offered[0][1].title
    for _, fix in offered:
        workspace.set_buffer(path, fixed := marked.edited(text, fix.edits))
        assert workspace.findings(path) == []
        assert "\r" not in text or fixed.count("\r\n") == fixed.count("\n")


def test_fix_all(tmp_path):
    text = "local a = 1\r\na += 1\r\na *= 2\r\nprint(a)\r\n"
    workspace = fixture.build(tmp_path, "")
    (path,) = workspace.files()
    workspace.set_buffer(path, text)
    fixed = marked.edited(text, actions.fix_all(workspace, path).edits)
    assert fixed == "local a = 1\r\na = a + 1\r\na = a * 2\r\nprint(a)\r\n"
    workspace.set_buffer(path, text + "if")
    assert actions.fix_all(workspace, path) is None


@pytest.mark.parametrize("seed", range(4))
def test_every_query_answers_within_broken_code(shop, seed):
    workspace, path = shop
    chance = random.Random(seed)

    def assert_nested(symbols, start, end):
        for it in symbols:
            assert it.name and start <= it.start <= it.name_start <= it.name_end <= it.end <= end
            assert_nested(it.children, it.start, it.end)

    for _ in range(40):
        cut = chance.randrange(len(SHOP))
        typed = chance.choice(["", ".", ":", '"', "(", "[", "{", " end ", "\n---@param ", "é"])
        text = SHOP[:cut] + typed + SHOP[cut + chance.choice([0, 3, 30, 999]) :]
        workspace.set_buffer(path, text)
        assert_nested(document_symbols(*shop), 0, len(text))
        assert all(it.first < it.last <= text.count("\n") for it in ranges.folds(*shop))
        search.search(workspace, "s")
        for at in (cut, cut + len(typed), *chance.sample(range(len(text) + 1), min(8, len(text)))):
            hover(*shop, at)
            actions.quick_fixes(*shop, at, at)
            for site in navigation.definition(*shop, at) + navigation.references(*shop, at):
                assert 0 <= site.start <= site.end <= len(text)
            for outer, inner in pairwise(ranges.selections(*shop, at)):
                assert outer[0] <= inner[0] <= at <= inner[1] <= outer[1]
            for item in calls.callables_at(*shop, at):
                assert item.start <= item.name_start <= item.name_end <= item.end
                calls.incoming(*shop, item.name_start)
                calls.outgoing(*shop, item.name_start)
            with contextlib.suppress(rename.Unsafe):
                rename.rename(*shop, at, "Fresh")
