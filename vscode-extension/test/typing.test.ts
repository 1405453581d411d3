/** Code that is typed key by key, with the editor's own settings, comes out as it was meant. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { variable, Workbench } from "./workbench";

const KEY_MS = 50;

/**
 * In the keys, `«a»` waits until the list has picked `a`, and `‹a›` until a signature shows it.
 * `…` is a rest. An editor that still waits for the list of an earlier word opens no other.
 */
type Case = [file: string, keys: string, text: string];

/** A typist leaves the indentation to the editor. */
function plainly(file: string, text: string): Case {
  return [file, text.replace(/^ +/gm, ""), text];
}

/** Keys that follow Enter or Tab before the extension has heard of it. */
const HURRIED: Case[] = [
  [
    "lua/autorun/server/sv_keywords.lua",
    "local x\nif x …the«then»n\nx = …ni«nil»l\nx = …fal«false»se\nend…\ndo print(1)\n…en«end»d\nx = 1",
    "local x\nif x then\n    x = nil\n    x = false\nend\ndo print(1)\nend\nx = 1",
  ],
  [
    "lua/autorun/server/sv_names.lua",
    "local now = …CurTi«CurTime»me\nlocal add = …hook.Add«Add»\nprint(1)\nprint(…no«now»w\n, add)",
    "local now = CurTime\nlocal add = hook.Add\nprint(1)\nprint(now\n, add)",
  ],
  [
    "lua/autorun/server/sv_accepts.lua",
    'util.AddN«AddNetworkString»\n"a")…\nnet.Start«Start»\t"a")…\nif CLIENT …the«then»\n return end',
    'util.AddNetworkString("a")\nnet.Start("a")\nif CLIENT then return end',
  ],
  [
    "lua/autorun/server/sv_whole.lua",
    "do\nlocal f = …pairs«pairs»\nend\nlocal add = …hook.Ad«Add»d\n……\nf = …pairs«pairs»\n\tf = 1",
    "do\n    local f = pairs\nend\nlocal add = hook.Add\n\nf = pairs\n    f = 1",
  ],
];

const CASES: Case[] = [
  plainly(
    "lua/entities/crate/init.lua",
    `AddCSLuaFile("shared.lua")
ENT.Spawnable = true
local CurTime = CurTime
local insert = table.insert
local f

function ENT:Initialize()
    self:SetModel("models/props_junk/wood_crate001a.mdl")
    self:PhysicsInit(SOLID_VPHYSICS)
    self.Opened = false
    self.User = nil
end

function ENT:Use(ply)
    local start = self:GetPos()
    local endpos = start
    endpos = endpos + Vector(0, 0, 8)
    if self.Source == "http://a--b" then
        self.User = ply
    elseif self.Opened then
        return
    else
        for i = 1, 3 do
            insert(self.Log, i)
        end
    end
end
`,
  ),
  plainly(
    "lua/autorun/server/sv_crate.lua",
    `util.AddNetworkString("crate.open")
net.Receive("crate.open", function(len, ply)
    local crate = net.ReadEntity()
    if not IsValid(crate) then
        return
    end

    timer.Simple(1, function()
        crate.User = ply
    end)
end)
`,
  ),
  plainly(
    "lua/autorun/client/cl_crate.lua",
    `local frame = vgui.Create( "DFrame" )
frame:SetSize( 300, 200 )
frame.Paint = function( self, w, h )
    draw.RoundedBox( 4, 0, 0, w, h, color_white )
end
hook.Add( "Think", "crate", function()
    frame.Wide = frame.Tall
    frame.Deep = frame.Tall
end )
`,
  ),
  [
    "lua/autorun/server/sv_slow.lua",
    "local x = CurTime«CurTime»\nif x the«then»n\nx = ni«nil»l\nx = x«x»\nen«end»d\nnet.Broad«Broadcast»\n",
    "local x = CurTime\nif x then\n    x = nil\n    x = x\nend\nnet.Broadcast()",
  ],
  [
    "lua/autorun/server/sv_rest.lua",
    "local Add = hook.Add«Add»\n…\nlocal Start = net.Star«Start»t\n…\tAdd = 1",
    "local Add = hook.Add\n\nlocal Start = net.Start\n    Add = 1",
  ],
  [
    "lua/autorun/server/sv_tab.lua",
    'util.AddN«AddNetworkString»\t‹AddNetworkString›"crate.shut")\n' +
      'net.Rece«Receive»\t‹Receive›«"crate.»shu«"crate.shut"»\t\tprint(1)',
    'util.AddNetworkString("crate.shut")\n' +
      'net.Receive("crate.shut", function(bits, ply)\n    print(1)\nend)',
  ],
  [
    "lua/autorun/client/cl_tab.lua",
    'local frame = vgui.Create«Create»\t‹Create›«"D»DFra«"DFrame"»\t)\n' +
      'hook.Ad«Add»\t‹Add›«"»KeyPr«"KeyPress"»\tcrate\tprint(key)',
    'local frame = vgui.Create("DFrame")\n' +
      'hook.Add("KeyPress", "crate", function(player, key)\n    print(key)\nend)',
  ],
];

async function check(code: Workbench, cases: Case[]): Promise<void> {
  const { keyboard } = code.page;
  const typed: Record<string, string> = {};
  for (const [file, keys] of cases) {
    const name = file.split("/").at(-1) ?? "";
    await code.goTo(name);
    await code.see(".statusbar-item", "No game ·");
    for (const part of keys.split(/(«.*?»|‹.*?›|…|\t)/)) {
      if (part.startsWith("«")) await code.picked(part.slice(1, -1));
      else if (part.startsWith("‹")) await code.see(".parameter-hints-widget", part.slice(1, -1));
      else if (part === "…") await code.settled();
      else if (part === "\t") await keyboard.press("Tab", { delay: KEY_MS });
      else await keyboard.type(part, { delay: KEY_MS });
    }
    await code.settled();
    await keyboard.press("Control+S");
    await code.find(".tab.dirty", name).waitFor({ state: "detached" });
    typed[file] = readFileSync(`${variable("FOLDER")}/${file}`, "utf8")
      // The editor keeps the indentation of an empty line that a closing bracket passed through.
      .replace(/^ +$/gm, "");
  }
  assert.deepEqual(typed, Object.fromEntries(cases.map(([file, , text]) => [file, text])));
}

test("typing", async (context) => {
  await check(await Workbench.open(context), CASES);
});

test("lagging", async (context) => {
  const code = await Workbench.open(context);
  await code.lag(4 * KEY_MS);
  await check(code, HURRIED);
});
