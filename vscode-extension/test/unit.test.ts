import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";
import configuration from "../language/configuration.json";
import manifest from "../package.json";
import { reason } from "../src/failure";
import { Prompt } from "../src/prompt";
import { Replacement } from "../src/replacement";
import { isGameCode, isGamePath } from "../src/signs";
import { coloured, matching, places } from "../src/terminal-text";
import { hits, pageHtml } from "../src/wiki-page";

test("the grammar gives each piece its scope", async () => {
  await loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const file = "language/glua.tmLanguage.json";
  const grammar = await new Registry({
    onigLib: Promise.resolve({
      createOnigScanner: (patterns) => new OnigScanner(patterns),
      createOnigString: (text) => new OnigString(text),
    }),
    loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(file, "utf8"), file)),
  }).loadGrammar("source.glua");
  assert(grammar);
  const cases: [code: string, piece: string, scope: string][] = [
    ["if a != b && !c then continue end", "!=", "keyword.operator"],
    ["if a then continue end", "continue", "keyword.control"],
    ["x = 1 // why", "// why", "comment.line"],
    ["/* a\nb */ c", "c", "variable.other"],
    ["--[==[ ]]\nstill ]==]", "still ", "comment.block"],
    ['x = "http://a" y', "y", "variable.other"],
    ['x = "unclosed\ny', "y", "variable.other"],
    ['x = "a\\\nb"', "b", "string"],
    ['x = "a\\z\n\n  b"', "b", "string"],
    ["x = 'it\\'s' y", "y", "variable.other"],
    ["x = a..1", "1", "constant.numeric"],
    ["x = 0xFF + 1e-3", "1e-3", "constant.numeric"],
    ["function ENT:Use(ply, --[[a]] by)", "by", "variable.parameter"],
    ["function ENT:Use()", "Use", "entity.name.function"],
    ["function f(\nlocal x", "local", "storage.modifier"],
    ["---@param ply Player", "@param", "storage.type"],
  ];
  for (const [code, piece, scope] of cases) {
    let [state, found] = [INITIAL, ""];
    for (const line of code.split("\n")) {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      found =
        tokens.find((it) => line.slice(it.startIndex, it.endIndex) === piece)?.scopes.at(-1) ??
        found;
    }
    assert(found.startsWith(scope), `${piece} in ${code} is "${found}"`);
  }
});

test("a line that opens a block indents the next", () => {
  const opens = new RegExp(configuration.indentationRules.increaseIndentPattern);
  for (const line of [
    'hook.Add("A", "b", function(a)',
    "if a then // why",
    "local t = {",
    'http.Fetch("https://a.test", function(body)',
    "if a == '--\\'' then -- it's",
    "if a == [[//]] --[[b]] then",
  ])
    assert.match(line, opens);
  for (const line of [
    "if a then b() end",
    "-- what to do",
    "undo",
    "f(function() end)",
    'a = "then',
    'f("a") // do',
  ])
    assert.doesNotMatch(line, opens);
});

test("GLua is told from other Lua", () => {
  assert(isGamePath("/c:/x/lua/autorun/a.lua") && isGamePath("/rp/gamemode/init.lua"));
  assert(isGamePath("/new/lua/entities/x/shared.lua") && isGamePath("/a/lua/weapons/weapon_b.lua"));
  assert(!isGamePath("/nvim/lua/plugins/init.lua") && !isGamePath("/love/lua/entities/bat.lua"));
  for (const code of ["AddCSLuaFile()", "if ( SERVER ) then", 'SWEP.Base = "a"'])
    assert(isGameCode(code), code);
  for (const code of ["vim.opt.number = true", "EVENT.Name = 1", "webhook.Add(1)"])
    assert(!isGameCode(code), code);
});

test("the game's text cannot steer the terminal", () => {
  assert.equal(coloured({ text: "a\x1b]0;b\x07\x9b\rc\n" }), "a]0;bc\r\n");
  assert.equal(coloured({ text: "a", color: [255, 0, 9] }), "\x1b[38;2;255;0;9ma\x1b[0m");
  assert.equal(coloured({ text: "a", color: [255, 255, 255] }), "a");
});

test("the console's line can be edited anywhere", () => {
  const sent: string[] = [];
  const prompt = new Prompt((command) => sent.push(command));
  const [up, right, left, home, end, remove] = ["A", "C", "D", "H", "F", "3~"].map(
    (it) => `\x1b[${it}`,
  );
  for (const key of ["xsay 😀c", left, "\x7f", "b", home, remove, right, right, right, right, "a"])
    prompt.press(key ?? "");
  assert.deepEqual(prompt.view(80), ["say abc", 2]);
  assert.deepEqual(prompt.view(3), ["y a", 0]);
  for (const key of [end, "d\r", up, "e\r"]) prompt.press(key ?? "");
  assert.deepEqual(sent, ["say abcd", "say abcde"]);
});

test("a failed install gives its cause first", () => {
  const retry = "WARNING: Retrying (Retry(total=4)) after connection broken by 'no route'\n";
  const stderr = `${retry.repeat(50)}ERROR: No matching distribution found for pygls\n`;
  assert.equal(
    reason({ message: "Command failed", stderr }),
    "The download failed: 'no route' ERROR: No matching distribution found for pygls",
  );
  assert.equal(reason({ message: "Command failed", stdout: "No ensurepip.\n" }), "No ensurepip.");
  assert.equal(reason({ message: "spawn EACCES" }), "spawn EACCES");
});

test("paths in the console lead to the workspace's files", () => {
  assert.deepEqual(places("[ERROR] addons/kit/lua/é.lua:12: bad"), [
    { startIndex: 8, length: 23, path: "addons/kit/lua/é.lua", line: 12 },
  ]);
  const [kit, other] = [{ path: "/addons/Kit/lua/a.lua" }, { path: "/else/lua/a.lua" }];
  assert.deepEqual(matching("addons/kit/lua/a.lua", [kit, other]), [kit]);
  assert.deepEqual(matching("addons/kit/lua/a.lua", [other]), [other]);
  assert.deepEqual(matching("...it/lua/a.lua", [other]), [other]);
  assert.deepEqual(matching("lua/includes/a.lua", [kit, other]), []);
});

test("a wiki page stays text", () => {
  const page = [
    "# <img src=x>",
    "<script>a</script>",
    "[a](command:workbench.action.quit) <command:a> ![b](https://a.test/b.png)",
    '```lua\nprint("<b>") <i>\n```',
    "[Near](https://wiki.test/gmod/net.Start)",
    "[Wiki page](https://wiki.test/gmod/net)",
  ];
  const html = pageHtml(page.join("\n\n"), "wiki.css", "'self'");
  assert.match(html, /default-src 'none'/);
  assert.doesNotMatch(html, /<(img|script|b|i)\b/);
  assert.deepEqual(
    [...html.matchAll(/<a href="(.*?)"/g)].map((it) => decodeURIComponent(it[1] ?? "")),
    [
      "https://a.test/b.png",
      'command:toolgun.openWiki?["https://wiki.test/gmod/net.Start"]',
      "https://wiki.test/gmod/net",
    ],
  );
});

test("search results name their pages", () => {
  const lines = [
    "Entity:SetPos(position: Vector)  [client and server]",
    "    Moves it.",
    "panel DFrame: EditablePanel  [client]",
    "KEY_E: number{KEY}",
    "Net_Library_Usage  [page]",
    "",
    "From the wiki.",
  ];
  assert.deepEqual(
    hits(lines.join("\n")).map((hit) => hit.name),
    ["Entity:SetPos", "DFrame", "KEY_E", "Net_Library_Usage"],
  );
  assert.deepEqual(hits("Nothing in the wiki matches 'x'. Try other words."), []);
});

test("a workspace cannot name a program, and the server keeps its commands", () => {
  const { configuration, commands } = manifest.contributes;
  assert.equal(configuration.properties["toolgun.path"].scope, "machine");
  assert(
    !commands.some(({ command }) => /^toolgun\.(run|reload|call|dismissErrors)$/.test(command)),
  );
});

test("a replacement finds its characters after any edits around them", () => {
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let round = 0; round < 500; round++) {
    const [first, second] = Replacement.of("..a...bb..", [
      { rangeOffset: 6, rangeLength: 2, text: "YYYY" },
      { rangeOffset: 2, rangeLength: 1, text: "XXX" },
    ]);
    assert(first && second);
    assert.deepEqual([first.old, second.old], ["bb", "a"]);
    let text = "..XXX...YYYY..";
    for (let step = below(6); step > 0; step--) {
      const rangeOffset = below(text.length + 1);
      const rangeLength = Math.min(below(3), text.length - rangeOffset);
      const change = { rangeOffset, rangeLength, text: ".".repeat(below(3)) };
      text = text.slice(0, rangeOffset) + change.text + text.slice(rangeOffset + rangeLength);
      for (const it of [first, second]) it.follow([change]);
    }
    const spans = (run: RegExp) =>
      [...text.matchAll(run)].map((it) => [it.index, it.index + it[0].length]);
    assert.deepEqual([first.remains, second.remains], [spans(/Y+/g), spans(/X+/g)]);
  }
});
