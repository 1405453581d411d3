"""However a file was saved, each interface points at the same word."""

import json
import re

from tests.e2e.clients import agent, editor, write
from toolgun.cli import main

TEXT = '-- {0}\nif SERVER then\n\tprint("{0}", LocalPlayer())\nend\n'
RUSSIAN, FRENCH = TEXT.format("Привет"), TEXT.format("déjà à")
SAVED = {
    "plain.lua": TEXT.format("abcdef").encode(),
    "utf8.lua": RUSSIAN.encode(),
    "bom.lua": RUSSIAN.encode("utf-8-sig"),
    "cp1251.lua": RUSSIAN.encode("cp1251"),
    "latin1.lua": FRENCH.encode("latin-1"),
    "crlf.lua": RUSSIAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr.lua": RUSSIAN.replace("\n", "\r").encode(),
    "unended.lua": RUSSIAN.rstrip().encode(),
    "separators.lua": TEXT.format("a\f\x85\u2028\vb").encode(),
    "first_line.lua": "\ufeffif SERVER then LocalPlayer() end".encode(),
}
PLACES = {name: (1, 16) if name == "first_line.lua" else (3, 18) for name in SAVED}


async def test_positions(tmp_path, capsys):
    root = tmp_path / "addon"
    write(root / "lua/autorun", SAVED)
    main(["check", "--offline", "--format", "json", str(root)])
    rows = json.loads(capsys.readouterr().out)
    assert {re.split(r"[\\/]", it["path"])[-1]: (it["line"], it["column"]) for it in rows} == PLACES

    async with editor(root) as ide, agent(root) as ai:
        found = re.findall(r"autorun/(\S+):(\d+):(\d+): error", await ai.call("lua_check"))
        assert {name: (int(line), int(column)) for name, line, column in found} == PLACES
        for name, (line, column) in PLACES.items():
            (shown,) = await ide.shows(f"lua/autorun/{name}", "wrong-realm")
            start, end = shown.range.start, shown.range.end
            assert (start.line, start.character, end.character) == (
                line - 1,
                column - 1,
                column + 10,
            )
            if line == 3:
                path = f"lua/autorun/{name}"
                assert "print(" in await ai.call("code_hover", path=path, line=3, column=2)
