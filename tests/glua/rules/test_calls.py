"""argument-count, argument-type, colon-call, format-string, deprecated and the hook rules."""

from tests.glua.fixture import check


def test_argument_count(tmp_path):
    check(
        tmp_path,
        """
        local function nick(ply, fallback) return ply:Nick() or fallback end
        local function lenient(ply) if ply then return ply:Nick() end end
        local function placeholder() end
        nick(Entity(1)) nick(...) nick(1, 2, nil) lenient() placeholder(1)
        nick() -- expect: argument-count
        nick(1, 2, 3) -- expect: argument-count
        math.Clamp(unpack({}))
        math.Clamp(1, 2) -- expect: argument-count
        math.Clamp(1, CurTime()) -- expect: argument-count
        CurTime(1) -- expect: argument-count
        hook.Add("Think", function() end) -- expect: argument-count
        table.insert({}, 1)
        if lenient() then error() end
        local unknown = ...
        unknown:Remove(1, 2)
        unknown:SetNWInt("a", 1, true) -- expect: argument-count
        """,
    )


def test_argument_type(tmp_path):
    check(
        tmp_path,
        """
        local entity, value = Entity(1), ...
        entity:SetPos(value)
        entity:SetPos(entity:GetPos() + Vector())
        entity:SetPos(entity:GetAngles()) -- expect: argument-type
        math.floor("12") string.upper(12)
        math.floor("twelve") -- expect: argument-type
        local changing = "text"
        if value then changing = Vector() end
        entity:SetPos(changing)
        if isstring(value) then entity:SetPos(value) end -- expect: argument-type
        table.insert({}, entity)
        """,
    )


def test_annotations_are_honoured(tmp_path):
    findings = check(
        tmp_path,
        """
        ---@class Crate
        ---@field where Vector
        local Crate = {}
        function Crate:Unlid(force) self.open = force end

        ---@param target Vector
        ---@param speed? number
        ---@return Crate
        local function move(target, speed)
            target:Lenght() -- expect: unknown-member
            return speed
        end
        move(Angle()) -- expect: argument-type
        move(Vector()):Unlid(1, 2) -- expect: argument-count
        ---@type Angle
        local turn = ...
        move(turn) -- expect: argument-type
        ---@deprecated Use move.
        function OldMove() return 1 end
        OldMove() -- expect: deprecated
        """,
    )
    assert findings[-1].message == "`OldMove` is deprecated. Use move."


def test_colon_call(tmp_path):
    check(
        tmp_path,
        """
        -- lua/entities/crate.lua
        AddCSLuaFile()
        Shop = {}
        function Shop.Buy(item, count) return item, count end
        function Shop:Open(hour) self.hour = hour end
        function ENT:Pulse(rate) self.rate = rate end
        function ENT:Think()
            self.BaseClass.Think(self)
            self.Pulse(self, 1)
            FindMetaTable("Entity").SetPos(self, Vector())
            self.BaseClass:Think(self) -- expect: colon-call
            self.Pulse(1) -- expect: colon-call
            self.SetPos(Vector()) -- expect: colon-call
            self:GetOwner().GetPos() -- expect: colon-call
        end
        Shop:Buy("apple", 2) -- expect: colon-call
        Shop.Open(9) -- expect: colon-call
        math:floor(1.5) -- expect: colon-call
        local callbacks = ...
        callbacks.Remove = function(id) return id end
        callbacks.Remove(1)
        """,
    )


def test_an_unknown_value_may_be_a_library(tmp_path):
    check(
        tmp_path,
        """
        local library = _G[...]
        library.GetTable()
        for _, each in ipairs({ hook, timer }) do each.Remove("a", "b") end
        local function forget(ply) ply:Kill() ply.Remove() end -- expect: colon-call
        local function place(thing) thing.GetPos() end -- expect: colon-call
        Entity(1).GetTable() -- expect: colon-call
        """,
    )


def test_format_string(tmp_path):
    check(
        tmp_path,
        """
        string.format("%5.2f%% %s %q", 1, ...)
        string.format("%s %s", "a") -- expect: format-string
        string.format("%s %s", CurTime()) -- expect: format-string
        print(("%s"):format(1, 2)) -- expect: format-string
        Format("100% ready") -- expect: format-string
        string.format("%d", "many") -- expect: format-string
        """,
    )


def test_hooks(tmp_path):
    check(
        tmp_path,
        """
        -- lua/autorun/server/a.lua
        hook.Run("ShopOpened")
        hook.Run("Bought" .. game.GetMap())
        hook.Add("ShopOpened", "a", print)
        hook.Add("BoughtApple", "a", print)
        hook.Add("AnotherAddonsEvent", "a", print)
        hook.Add("ShopOpend", "a", print) -- expect: unknown-hook
        hook.Add("PlayerDisconnect", "a", print) -- expect: unknown-hook
        hook.Add("HUDPaint", "a", print) -- expect: wrong-realm
        hook.Add("Think", "a", function(ply) print(ply) end) -- expect: hook-signature
        hook.Add("Think", Entity(1), function(ply) print(ply) end)
        timer.Simple(1, function(unused) end)
        -- lua/entities/crate/init.lua
        function ENT:Initalize() end -- expect: unknown-hook
        function ENT:Explode() end
        """,
    )


def test_a_stock_method_is_not_judged_by_another_class_of_the_api(tmp_path):
    check(
        tmp_path,
        """
        -- garrysmod/lua/vgui/dlistbox.lua
        local PANEL = {}
        function PANEL:SetTall(name) self.size = name end
        function PANEL:GenerateExample(class) vgui.Create(class):SetTall("high") end
        """,
    )
