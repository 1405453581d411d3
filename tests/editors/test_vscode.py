"""The packaged extension in code-server. The steps are in vscode-extension/test.

Screenshots go to build/screenshots.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from contextlib import contextmanager, suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import psutil
import pytest
from filelock import FileLock
from PIL import Image

from tests.e2e.clients import write
from tests.editors.programs import REPOSITORY, TOOLS, editor, required
from tests.standin.control import StandinGame
from tests.wiki.fake_wiki import FakeWiki

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(600)]

EXTENSION = REPOSITORY / "vscode-extension"
# None of these changes what a key does.
SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "security.workspace.trust.startupPrompt": "never",
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "remote.autoForwardPorts": False,
    "editor.scrollBeyondLastLine": False,
    "editor.stickyScroll.enabled": False,
    "editor.lightbulb.enabled": "off",
    "workbench.editor.useModal": "off",
    "editor.hover.above": False,
    "git.enabled": False,
    "terminal.integrated.gpuAcceleration": "off",
}
PROGRAM = str(Path(sys.executable).with_name("toolgun"))
UNTIL_STOPPED = f"""\
#!/bin/sh
stop="$(dirname "$0")/stop"
[ -e "$stop" ] && exit 1
(while [ ! -e "$stop" ] && kill -0 $$; do sleep 0.2; done; kill $$) >/dev/null 2>&1 &
exec "{PROGRAM}" "$@"
"""
SHOP = """\
Shop = Shop or {}
Shop.Discount = 0.25
Shop.Items = {
	medkit = { price = 100, tint = Color(120, 220, 120) },
	armor = { price = 250, tint = Color(90, 160, 255) },
}

function Shop.Price(name)
	local item = Shop.Items[name]
	return item.price * (1 - Shop.Discount)
end

concommand.Add("shop_price", function(ply, _, args)
	if IsValid(ply) && !ply:Alive() then return end
	print(args[1] .. " costs " .. Shop.Price(args[1]))
end)

// Ctrl+Alt+Enter runs a line in the game.

Shop.Discount = 0.5 return Shop.Price("medkit")
"""


def code_server(folder, *words):
    folders = ["--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]
    offline = ["--disable-telemetry", "--disable-update-check"]
    return [editor("code-server"), "--config", folder / "config.yaml", *folders, *offline, *words]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A copy of the .vsix, which no other worker's build can change."""
    TOOLS.mkdir(exist_ok=True)
    with FileLock(TOOLS / "extension.lock"):
        subprocess.run(["npm", "run", "--silent", "package"], cwd=EXTENSION, check=True)
        subprocess.run(["node", "build.mjs", "tests"], cwd=EXTENSION, check=True)
        return shutil.copy(EXTENSION / "toolgun.vsix", tmp_path_factory.mktemp("built"))


def test_the_extension_carries_a_wheel_for_every_system(built):
    with zipfile.ZipFile(built) as archive:
        (wheel,) = (name for name in archive.namelist() if name.endswith(".whl"))
    assert wheel.endswith("-py3-none-any.whl")


@contextmanager
def serving(command, environment):
    with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            yield next(filter(None, addresses))[0]
        finally:
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


@pytest.fixture
def drive(built, tmp_path):
    def run(
        scenario, folder, *, trusted=True, program=PROGRAM, path=None, steps="editor", vsix=built
    ):
        own = tmp_path / "code"
        write(own, {"data/User/settings.json": json.dumps(SETTINGS)})
        write(own, {"data/Machine/settings.json": json.dumps({"toolgun.path": program})})
        environment = os.environ | {"EXTENSIONS_GALLERY": "{}", "XDG_DATA_HOME": str(own)}
        # code-server takes the first Node on the PATH, and needs the one that came with it.
        folders = [str(editor("code-server").parent), *(path or os.get_exec_path())]
        environment["PATH"] = os.pathsep.join(folders)
        subprocess.run(code_server(own, "--install-extension", vsix), env=environment, check=True)
        options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"]
        options += ["--disable-workspace-trust"] if trusted else []
        with serving(code_server(own, *options), environment) as url:
            environment |= {
                "CODE_URL": url,
                "FOLDER": str(folder),
                "CHROMIUM": required("chromium"),
                "PYTHON": sys.executable,
                "SCREENSHOTS": str(REPOSITORY / "build/screenshots"),
            }
            node = ["node", "--test-reporter=tap", f"--test-name-pattern=^{scenario}$"]
            ran = subprocess.run(
                [*node, f"out/test/{steps}.test.js"],
                cwd=EXTENSION,
                env=environment,
                stdout=subprocess.PIPE,
                text=True,
            )
        assert "# pass 1\n# fail 0\n" in ran.stdout, ran.stdout

    return run


@pytest.fixture
def addon(tmp_path):
    return shutil.copytree(REPOSITORY / "examples/buggy_addon", tmp_path / "medkit")


def test_diagnostics_hover_completion_and_the_wiki(drive, addon, monkeypatch):
    with FakeWiki() as wiki:
        monkeypatch.setenv("TOOLGUN_WIKI_URL", wiki.url)
        drive("language", addon)


def test_running_code_and_an_error_on_its_line(drive, tmp_path, toolgun_home):
    shop = write(tmp_path / "shop", {"lua/autorun/server/sv_shop.lua": SHOP})
    with StandinGame(toolgun_home, addons=[shop]):
        drive("game", shop)


def test_the_steps_of_getting_started(drive, tmp_path, toolgun_home):
    page = (REPOSITORY / "docs/getting-started.md").read_text("utf-8")
    code = re.search(r"(?s)```lua\n(.*?)```", page)[1]
    hello = write(tmp_path / "hello", {"lua/autorun/server/sv_hello.lua": code})
    drive("tutorial", hello)
    write(hello, {"lua/autorun/server/sv_hello.lua": code.replace("Helth", "Health")})
    with StandinGame(toolgun_home, addons=[hello]):
        drive("first-run", hello)


def test_f5_stops_steps_and_evaluates(drive, tmp_path, toolgun_home):
    often = 'timer.Create("shop", 0.1, 0, function() Shop.Price("armor") end)\n'
    shop = write(tmp_path / "shop", {"lua/autorun/server/sv_shop.lua": SHOP})
    write(shop, {"lua/autorun/server/sv_timer.lua": often})
    with StandinGame(toolgun_home, addons=[shop]) as standin:
        drive("debugging", shop, steps="debugging")
        standin.wait_until("server", "debug.gethook() == nil")


def test_the_side_view_and_the_test_explorer(drive, tmp_path, toolgun_home):
    suite = """\
return { groupName = "Shop", cases = {
\t{ name = "is wrong", func = function() expect(Shop.Price("medkit")).to.equal(80) end },
\t{ name = "is cheap", func = function() expect(Shop.Price("medkit")).to.beLessThan(80) end },
\t{ name = "is " .. "computed", func = function() expect(1).to.exist() end },
} }
"""
    crate = 'ENT.Type, ENT.Base = "anim", "base_anim"\nENT.PrintName = "Wooden Crate"\n'
    files = {
        "lua/autorun/server/sv_shop.lua": SHOP.rpartition("// Ctrl")[0],
        "lua/autorun/server/sv_net.lua": 'util.AddNetworkString("shop_open")\n',
        "lua/autorun/client/cl_hud.lua": 'hook.Add("HUDPaint", "shop", function() end)\n',
        "lua/entities/crate.lua": f"AddCSLuaFile()\n{crate}",
        "lua/weapons/weapon_stick.lua": "AddCSLuaFile()\nSWEP.Spawnable = true\n",
        "lua/tests/shop/prices.lua": suite,
    }
    shop = write(tmp_path / "shop", files)
    with StandinGame(toolgun_home, addons=[shop]) as standin:
        standin.eval("server", "ents.Create('crate'):Spawn()")
        drive("views", shop, steps="views")


def test_typing_key_by_key(drive, tmp_path):
    names = ["entities/crate/init", "autorun/server/sv_slow", "autorun/server/sv_rest"]
    names += [
        f"autorun/{it}_{name}" for it in ("server/sv", "client/cl") for name in ("crate", "tab")
    ]
    folder = write(tmp_path / "crate", {f"lua/{name}.lua": "" for name in names})
    drive("typing", folder, steps="typing")


def test_typing_faster_than_the_extension_hears(drive, tmp_path):
    names = ["keywords", "names", "accepts", "whole"]
    folder = write(tmp_path / "crate", {f"lua/autorun/server/sv_{it}.lua": "" for it in names})
    drive("lagging", folder, steps="typing")


def test_a_new_addon_a_material_and_a_server_that_ends(drive, tmp_path):
    folder = write(tmp_path / "new", {"lua/entities/x/shared.lua": 'local icon = "new/icon.png"\n'})
    (folder / "materials/new").mkdir(parents=True)
    Image.new("RGB", (64, 64), "orange").save(folder / "materials/new/icon.png")
    program = write(tmp_path, {"toolgun": UNTIL_STOPPED}) / "toolgun"
    program.chmod(0o755)
    drive("new", folder, program=str(program))


def test_other_lua_is_left_alone(drive, addon, tmp_path):
    files = {
        "config/lua/options.lua": "vim.opt.tabstop = 8 // 2 & = 1\n",
        "both.code-workspace": json.dumps({"folders": [{"path": "config"}, {"path": addon.name}]}),
    }
    drive("folders", write(tmp_path, files))


def test_it_waits_for_trust_and_takes_no_program_from_the_workspace(drive, addon):
    write(addon, {".vscode/settings.json": json.dumps({"toolgun.path": str(addon / "missing")})})
    drive("trust", addon, trusted=False)


def test_it_installs_the_program_that_it_carries(drive, addon):
    folders = [it for it in os.get_exec_path() if not Path(it, "toolgun").exists()]
    path = [str(Path(sys.base_prefix, "bin")), *folders]
    drive("install", addon, program="", path=path)


def pointed_at(built, url, archive):
    """A copy of the .vsix that takes its Python from `url`. The real one has no such switch."""
    copy = archive.with_name("pointed.vsix")
    with zipfile.ZipFile(built) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name.endswith("/extension.js"):
                sha256 = hashlib.sha256(archive.read_bytes()).hexdigest().encode()
                data = re.sub(rb'(?<=-linux-gnu",")[0-9a-f]{64}', sha256, data)
                address = rb"`https://\$\{[\w$]+\}/releases/download/[^`]*`"
                data, count = re.subn(address, f"`{url}/{archive.name}`".encode(), data)
                assert count == 1
            new.writestr(name, data)
    return copy


def test_it_asks_and_then_downloads_python(drive, built, addon, tmp_path, monkeypatch):
    archive = write(tmp_path / "served", {"python.tar.gz": b""}) / "python.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        tar.add(editor("python").parents[1], "python")
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    # A machine with every program but Python and toolgun.
    programs = tmp_path / "bin"
    programs.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(("py", "toolgun")):
            (programs / program.name).symlink_to(program)
    # VS Code takes its PATH from a login shell, and the terminal's shell sets it again.
    write(tmp_path, dict.fromkeys((".bash_profile", ".bashrc"), f"PATH='{programs}'\n"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/bash")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=archive.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            vsix = pointed_at(built, f"http://127.0.0.1:{server.server_port}", archive)
            drive("python", addon, program="", path=[str(programs)], vsix=vsix)
        finally:
            server.shutdown()
    assert requests == ["/python.tar.gz"]
    (settings,) = tmp_path.glob("code/data/User/globalStorage/*/python/pyvenv.cfg")
    assert "runtime" in settings.read_text()
