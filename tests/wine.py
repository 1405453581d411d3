"""A Windows Python under Wine, with toolgun's source and dependencies, made once under .tools/.

windows = WindowsPython.prepare()
windows.toolgun("check", windows_path(addon)).stdout
"""

import os
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.standin.cache import cached, run

ROOT = Path(__file__).resolve().parents[1]
VERSION = "3.11"
PROCESS_PRNG = """
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
"""
WINDOWS = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt", "extra": ""}

needs_wine = pytest.mark.skipif(
    not (shutil.which("wine") and shutil.which("micromamba")),
    reason="needs wine, and micromamba to install a Windows Python",
)


def windows_path(path):
    """Wine shows the whole file system as drive Z."""
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


@dataclass(frozen=True)
class WindowsPython:
    executable: Path
    prefix: Path

    @classmethod
    def prepare(cls):
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        wanted = project["dependencies"]
        inputs = [VERSION, str(ROOT), PROCESS_PRNG, *wanted]
        folder = cached("windows-python", inputs, _installer(wanted))
        return cls(folder / "python" / "python.exe", cached("wine-prefix", [], _make_prefix))

    def environment(self):
        """This process's variables, with toolgun's folders as Windows names them."""
        env = _wine_environment(self.prefix)
        for name in ("TOOLGUN_HOME", "TOOLGUN_GAME", "TOOLGUN_HAMMER"):
            if env.get(name, "").startswith("/"):
                env[name] = windows_path(env[name])
        return env | {"WINEPATH": windows_path(self.executable.parent / "Library" / "bin")}

    def boot(self):
        """Wine's services would hold the pipes of the program that starts them. They linger."""
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        for command in (["wineserver", "-p10"], ["wine", "cmd", "/c", "exit"]):
            subprocess.run(command, env=self.environment(), **quiet)

    def start(self, program, *arguments, **options):
        """Start any Windows program beside this Python, so that they see each other's windows."""
        self.boot()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = ["wine", str(program), *map(str, arguments)]
        return subprocess.Popen(command, **{"env": self.environment(), **pipes, **options})

    def python(self, *arguments, timeout=100, **options):
        """Run to the end. The output is read as Windows programs write to a pipe."""
        with self.start(self.executable, *arguments, encoding="cp1252", **options) as process:
            try:
                output, errors = process.communicate(timeout=timeout)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def toolgun(self, *arguments, **options):
        return self.python("-m", "toolgun", *arguments, **options)


def _wine_environment(prefix):
    # Without the overrides, a new prefix asks to download Mono and Gecko.
    settings = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    # Nothing in this Python comes compiled, and compiling at each start is most of a test's time.
    settings["PYTHONDONTWRITEBYTECODE"] = ""
    return os.environ | settings | {"WINEPREFIX": str(prefix)}


def _make_prefix(folder):
    """With the null graphics driver, windows work where there is no display."""
    env = _wine_environment(folder)
    key = r"HKCU\Software\Wine\Drivers"
    run("wine", "reg", "add", key, "/v", "Graphics", "/d", "null", "/f", env=env)
    run("wineserver", "--wait", env=env)


def _add_process_prng(folder):
    """Wine 8 lacks this library of Windows 10, and wheels written in Rust need its one function."""
    source, library = folder / "prng.c", folder / "bcryptprimitives.dll"
    source.write_text(PROCESS_PRNG, "ascii")
    run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, source, "-ladvapi32")


def _installer(requirements):
    def install(folder):
        python = folder / "python"
        source = ["--platform", "win-64", "--channel", "conda-forge", f"python={VERSION}"]
        run("micromamba", "create", "--yes", "--quiet", "--prefix", python, *source)
        _add_process_prng(python)
        packages = python / "Lib" / "site-packages"
        _install_wheels(packages, requirements)
        # pip judges markers by the system that it runs on, and so leaves these out.
        only_on_windows = {
            f"{it.name}{it.specifier}"
            for distribution in distributions(path=[str(packages)])
            for it in map(Requirement, distribution.requires or ())
            if it.marker and it.marker.evaluate(WINDOWS) and not it.marker.evaluate({"extra": ""})
        }
        if only_on_windows:
            _install_wheels(packages, only_on_windows)
        folders = (windows_path(ROOT / name) for name in ("lsp", "wiki_cache", "server"))
        (packages / "toolgun.pth").write_text("\n".join(folders), "utf-8")

    return install


def _install_wheels(target, requirements):
    platform = ["--platform", "win_amd64", "--python-version", VERSION, "--only-binary", ":all:"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
    run(*pip, "--target", target, *platform, *requirements)
