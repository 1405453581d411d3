import pytest

from tests.glua import fixture
from toolgun_glua.queries.signature_help import signature_help


def active(root, project):
    found = signature_help(fixture.build(root, project), *fixture.cursor(root, project))
    return found and found.forms[found.active]


@pytest.mark.parametrize(
    ("code", "callee", "parameter"),
    [
        ("net.Receive($0", "net.Receive", "name: string"),
        ("net.Receive('a, b$0\nprint(1)", "net.Receive", "name: string"),
        ("timer.Simple(math.max(1, 2), $0\nlocal x = 1", "timer.Simple", "function"),
        ("timer.Simple(math.abs($0), f)", "math.abs", "number"),
        ("local function f(a, b, c) end\nf({1, 2}, function(x, y) return x, y end, $0)", "f", "c"),
        ("local function f(a, b) end\nf(1, {2, (3 + $0", "f", "b"),
        ("local function f(a, ...) end\nf(1, 2, 3, $0)", "f", "..."),
        ("Shop = {}\nfunction Shop:Buy(item) end\nShop:Buy($0", "Shop:Buy", "item"),
        ("Shop = {}\nfunction Shop:Buy(item) end\nShop.Buy($0", "Shop.Buy", "self"),
        ("local function f(it) it:SetHealth($0", "Entity:SetHealth", "number"),
        ("local function f(it) it:SetPos($0", "Entity:SetPos", "Vector"),
        ("local s = 'a'\ns:rep($0", "string.rep", "number"),
        ("Vector(1, $0", "Vector", "y"),
        ("local v = Vector()\nVector(v$0)", "Vector", ": Vector"),
        ("hook.Add('KeyPress', 'a', $0", "hook.Add", "function(player: Player, key"),
        ("hook.Add('KeyPress', 'a', function(p, $0", "function", "key"),
        ("hook.Run('KeyPress', p, $0", "hook.Run", "key"),
        ("function GM:KeyPress(p, $0", "GM:KeyPress", "key"),
    ],
)
def test_the_callee_and_its_parameter(tmp_path, code, callee, parameter):
    form = active(tmp_path, code)
    assert form.label.startswith(callee + "(")
    assert parameter in form.label[slice(*form.parameters[form.active])]


@pytest.mark.parametrize(
    "code",
    [
        "print(1)$0",
        "timer.Simple(1, function()\n  $0\nend)",
        "timer.Simple(1, function() local a, $0 end)",
        "timer.Simple(1, function() if a then b() end $0 end)",
        "print(a\nlocal x = $0",
        "print(a\nx = 1, $0",
        "-- print($0",
        "unheard_of($0",
        "local function f($0",
    ],
)
def test_no_help(tmp_path, code):
    assert active(tmp_path, code) is None


def test_a_surplus_argument_marks_no_parameter(tmp_path):
    assert active(tmp_path, "math.abs(1, $0").active is None


def test_comments_describe_the_addons_own_function(tmp_path):
    code = "-- Sells.\n---@param price number in coins\nfunction Sell(price) x() end\nSell($0"
    form = active(tmp_path, code)
    assert (form.label, form.summary) == ("Sell(price: number)", "Sells.")
    assert form.described == {"price": "in coins"}
