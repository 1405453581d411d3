import pytest

from tests.glua.fixture import check

IN_A_HOOK = 'hook.Add("PlayerSay", "x", function(ply, text)\n{}\nend)'


@pytest.mark.parametrize(
    "code",
    [
        "print(#player.GetAll)",
        "print(CurTime + 1)",
        "if ply.Health > 5 then return end",
        'print("hi " .. ply.Nick)',
        'print("Hello " + text)',
        'print("a" + 1)',
        'print("hi " .. ply)',
        'print("at " .. ply:GetPos())',
        'print("admin: " .. ply:IsAdmin())',
        "for _, it in player.GetAll() do print(it) end",
        "local list = { 1 } for _, it in list do print(it) end",
    ],
)
def test_faults(tmp_path, code):
    check(tmp_path, IN_A_HOOK.format(code + " -- expect: operand-type"))


@pytest.mark.parametrize(
    "code",
    [
        'print("10" + 1, "1e3" + 1, " 0x1f " + 1, #player.GetAll(), CurTime() + 1, -ply:GetPos())',
        'print("hi " .. ply:Nick() .. tostring(ply) .. ply:Health() .. text)',
        "local function heal(it) it.Health = 5 end\nheal(ply)\nprint(ply.Health + 1)",
        'FindMetaTable("Vector").__concat = print\nprint("at " .. ply:GetPos())',
        'local Rule = {}\nfunction Rule.__add() end\nprint("a" + setmetatable({}, Rule))',
        'for word in text:gmatch("%a+") do print(word) end\nfor _ in next, {} do end',
        "local walk = {}\nsetmetatable(walk, { __call = print })\nfor _ in walk do end",
        "local it = print\nif text then it = 1 end\nprint(it + 1)",
    ],
)
def test_look_alikes(tmp_path, code):
    check(tmp_path, IN_A_HOOK.format(code))


def test_a_function_is_no_table(tmp_path):
    check(
        tmp_path,
        """
        for _ in pairs(player.GetAll) do end -- expect: argument-type
        local meta = {}
        function meta.__index() end
        for _ in pairs(setmetatable({}, meta)) do end
        """,
    )
