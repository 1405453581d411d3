"""toolgun as users get it: installed into an environment that has never seen the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.clients import agent, editor, write

CHECKOUT = Path(__file__).parents[2]
FILE = "lua/autorun/server/a.lua"


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def install(source, folder):
    """Returns the folder of the new environment's programs."""
    copy = folder / "source"
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT).split("\0")
    write(copy, {n: (CHECKOUT / n).read_bytes() for n in listed if (CHECKOUT / n).is_file()})
    if source == "wheel":
        # With a compiler that fails. Only Windows takes no notice of CC.
        broken = os.environ | ({"TOOLGUN_COMPILE": "0"} if os.name == "nt" else {"CC": "false"})
        run(sys.executable, "-m", "build", "--outdir", folder / "dist", copy, env=broken)
        (requirement,) = (folder / "dist").glob("*.whl")
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
        for words in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "All")):
            run("git", *words, cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    run(sys.executable, "-m", "venv", folder / "venv")
    programs = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    run(programs / "python", "-m", "pip", "install", "--no-compile", requirement)
    shutil.move(copy, folder / "moved")
    return programs


@pytest.mark.heavy
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_check_lsp_and_mcp_work_outside_the_checkout(tmp_path, monkeypatch, source):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    programs = install(source, tmp_path)
    command = (programs / "toolgun",)
    root = write(tmp_path / "my addon é", {FILE: "LocalPlayer()\n"})

    where = "from toolgun.bundled import *; print(agent_dir(), native_dir(), sep='\\n')"
    for folder in map(Path, run(programs / "python", "-c", where, cwd=root).splitlines()):
        assert folder.is_relative_to(tmp_path / "venv")
        files = [p for p in (tmp_path / "moved" / folder.name).rglob("*") if p.is_file()]
        assert files
        assert all((folder.parent / p.relative_to(tmp_path / "moved")).is_file() for p in files)

    parser = "import toolgun_glua.syntax.parser as it; print(it.__file__)"
    is_plain = run(programs / "python", "-c", parser, cwd=root).strip().endswith(".py")
    assert is_plain == (source == "wheel")
    with pytest.raises(subprocess.CalledProcessError) as without_game:
        run(*command, "doctor", cwd=root)
    assert ("(plain Python)" if is_plain else "(compiled)") in without_game.value.stdout

    with pytest.raises(subprocess.CalledProcessError) as checked:
        run(*command, "check", "--offline", root)
    assert checked.value.returncode == 1
    assert "wrong-realm" in checked.value.stdout

    async with editor(root, command=command) as ed, agent(root, command=command) as ai:
        ed.open(FILE, "prnit(LocalPlayer)")
        ed.edit(FILE, "1", (0, 6), (0, 17))
        await ed.shows(FILE, "undefined-global")
        assert "prnit(1)" in await ai.call("lua_check", path=FILE)
