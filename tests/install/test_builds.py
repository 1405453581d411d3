"""The modules, and the two ways in which users get them."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.e2e.test_installed import CHECKOUT, install, run
from tests.install.support import make_game, modules_in, snapshot
from tests.standin.control import StandinGame
from tests.wine import WindowsPython, needs_wine, windows_path
from toolgun.errors import ToolgunError
from toolgun.game import build
from toolgun.game.build import TARGETS, build_module, module_name, system_compiler
from toolgun.game.deploy import MODULES, deploy

WINDOWS_OWN = re.compile(
    r"(advapi32|bcrypt|iphlpapi|kernel32|ntdll|msvcrt|ws2_32|api-ms-win-crt-.*)\.dll", re.IGNORECASE
)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="cross-builds run on Linux")


def assert_needs_only_the_system(module):
    headers = run("objdump", "-p", module)
    if "_win" in module.name:
        imports = re.findall(r"DLL Name: (\S+)", headers)
        assert imports
        assert [name for name in imports if not WINDOWS_OWN.fullmatch(name)] == []
        assert re.search(r"\sgmod13_open\n", headers)
    else:
        assert max(int(it) for it in re.findall(r"GLIBC_2\.(\d+)", headers)) <= 17


def assert_links(toolgun, target, env=None):
    standin = StandinGame(None, install=False, target=target)
    output = run(toolgun, "install", "--yes", "--game", standin.root, env=env)
    with standin:
        assert run(toolgun, "run", "--realm", "menu", "1 + 1") == "2\n"
        assert "No check failed" in run(toolgun, "doctor", "--live", "--game", standin.root)
    return output


def test_no_compiler_and_no_pip_is_explained(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ToolgunError, match="pip install ziglang"):
        build.obtain_module("win64", print)


def test_an_environment_without_pip_uses_pythons_own(monkeypatch):
    find_spec = importlib.util.find_spec
    if not list(Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip-*.whl")):
        pytest.skip("this Python was packaged without its copy of pip")
    monkeypatch.setattr("importlib.util.find_spec", lambda it: it != "pip" and find_spec(it))
    assert "--only-binary" in run(*build._pip_install(), "--help")


def test_zig_takes_over_from_a_compiler_that_fails(monkeypatch):
    monkeypatch.setattr(build, "system_compiler", lambda _: [sys.executable, "-c", "exit(1)"])
    monkeypatch.setattr(build, "build_with_zig", lambda *_: "zig's")
    assert build.obtain_module("linux", print) == "zig's"


@on_linux
@pytest.mark.heavy
@pytest.mark.parametrize("target", ["win32", "win64", "linux32", "linux64"])
def test_the_systems_compilers_build_without_a_warning(tmp_path, target):
    assert system_compiler(target), "run scripts/setup --all"
    module = build_module(target, tmp_path, ["-Werror"])
    if target.startswith("win"):
        assert_needs_only_the_system(module)
    built = module.stat().st_mtime_ns
    assert build_module(target, tmp_path, ["-Werror"]).stat().st_mtime_ns == built


@on_linux
@pytest.mark.heavy
@pytest.mark.timeout(900)
def test_an_install_from_git_needs_no_compiler(tmp_path):
    programs = install("git", tmp_path)
    output = assert_links(programs / "toolgun", "linux64", os.environ | {"PATH": str(programs)})
    assert "Downloading a compiler" in output
    assert "ziglang" not in run(programs / "python", "-m", "pip", "freeze")


@on_linux
@pytest.mark.heavy
@pytest.mark.timeout(900)
def test_the_release_wheel_carries_every_module(tmp_path, toolgun_home):
    zig_home = {"TOOLGUN_HOME": str(CHECKOUT / ".tools/zig-home")}
    run(CHECKOUT / "scripts/release", tmp_path, env=os.environ | zig_home)
    (wheel,) = tmp_path.glob("*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "unpacked")
    for target in TARGETS:
        (module,) = tmp_path.glob(f"unpacked/**/{module_name(target)}")
        assert b"gmod13_open" in module.read_bytes()
        if target != "osx64":
            assert_needs_only_the_system(module)

    programs = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "python", "-m", "pip", "install", "--no-compile", wheel)
    for target in ("linux64", "linux32", "win64"):
        output = assert_links(programs / "toolgun", target, os.environ | {"PATH": str(programs)})
        assert "Building" not in output


@pytest.mark.skipif(sys.platform == "linux", reason="the install from git covers Linux")
@pytest.mark.heavy
@pytest.mark.timeout(900)
def test_zig_from_pip_builds_on_this_system(tmp_path):
    for target in ("win32", "win64") if sys.platform == "win32" else ("osx64",):
        assert b"gmod13_open" in build.build_with_zig(target, tmp_path, print).read_bytes()


@needs_wine
@pytest.mark.heavy
@pytest.mark.timeout(600)
def test_windows_python_meets_a_loaded_module_and_then_uninstalls(tmp_path):
    windows = WindowsPython.prepare()
    game = make_game(tmp_path / "Garry's Mod é", ["bin/win64/lua_shared.dll"])
    before = snapshot(game)
    deploy(game, build_module("win64", tmp_path / "built"))
    options = ("--game", windows_path(game))
    assert windows.toolgun("install", "--yes", *options).returncode == 0
    assert windows.toolgun("doctor", *options).returncode == 0
    unasked = windows.toolgun("uninstall", *options, stdin=subprocess.DEVNULL)
    assert (unasked.returncode, modules_in(game)) == (2, {"win64"})

    hold = "import ctypes, sys; ctypes.CDLL(sys.argv[1]); print(flush=True); input()"
    module = windows_path(game / MODULES["win64"])
    with windows.start(windows.executable, "-c", hold, module) as holder:
        holder.stdout.readline()
        installed = snapshot(game)
        assert "is in use" in windows.toolgun("uninstall", "--yes", *options).stderr
        assert snapshot(game) == installed
        holder.communicate(b"\n")
    assert windows.toolgun("uninstall", "--yes", *options).returncode == 0
    assert {name: it for name, it in snapshot(game).items() if it} == {
        name: it for name, it in before.items() if it
    }
