"""Compiles the native module."""

import hashlib
import importlib.util
import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

from filelock import FileLock

from toolgun.bundled import native_dir
from toolgun.errors import ToolgunError


class Target(NamedTuple):
    zig: str
    """Linux names an old glibc, so that the module loads in Steam's runtime."""
    flags: tuple[str, ...]
    mingw: str = ""
    host: tuple[str, str] | None = None
    """The system and machine whose own `cc` builds this target."""


_WINDOWS: Final = ("-lws2_32", "-ladvapi32", "-lbcrypt", "-liphlpapi")
_LINUX: Final = ("-fPIC", "-pthread", "-ldl")

TARGETS: Final = {
    "win32": Target("x86-windows-gnu", (*_WINDOWS, "-static-libgcc"), "i686-w64-mingw32-gcc"),
    "win64": Target("x86_64-windows-gnu", (*_WINDOWS, "-static-libgcc"), "x86_64-w64-mingw32-gcc"),
    "linux": Target("x86-linux-gnu.2.17", _LINUX),
    "linux32": Target("x86-linux-gnu.2.17", _LINUX),
    "linux64": Target("x86_64-linux-gnu.2.17", _LINUX, host=("Linux", "x86_64")),
    "osx64": Target("x86_64-macos", ("-fPIC",), host=("Darwin", "x86_64")),
}

_FLAGS: Final = ("-std=c11", "-O2", "-Wall", "-Wextra", "-shared", "-fvisibility=hidden")


def module_name(target: str) -> str:
    return f"gmsv_toolgun_{target}.dll"


def zig_compiler(target: str) -> list[str] | None:
    if program := shutil.which("zig"):
        return [program, "cc", "-target", TARGETS[target].zig]
    if importlib.util.find_spec("ziglang"):
        return [sys.executable, "-m", "ziglang", "cc", "-target", TARGETS[target].zig]
    return None


def find_compiler(target: str) -> list[str]:
    """The command that compiles for `target`: the system's compiler, MinGW, or else zig."""
    wanted = TARGETS[target]
    local = "cc" if wanted.host == (platform.system(), platform.machine()) else wanted.mingw
    if local and (program := shutil.which(local)):
        return [program]
    if zig := zig_compiler(target):
        return zig
    raise ToolgunError(
        f"No C compiler here can build the game module for {target}. "
        "Run `pip install ziglang` in toolgun's environment and try again."
    )


def build_module(
    target: str, out_dir: Path, extra_flags: Sequence[str] = (), *, compiler: Sequence[str] = ()
) -> Path:
    """Build the module in `out_dir`, unless the one there has the same sources and flags."""
    if target not in TARGETS:
        raise ToolgunError(f"Unknown target {target!r}. Choose from: {', '.join(TARGETS)}.")
    sources = sorted(native_dir().glob("*.[ch]"))
    command = [
        *(compiler or find_compiler(target)),
        *_FLAGS,
        *(str(source) for source in sources if source.suffix == ".c"),
        *TARGETS[target].flags,
        *extra_flags,
    ]
    digest = hashlib.sha256(repr((command, [s.read_bytes() for s in sources])).encode()).digest()

    out_dir.mkdir(parents=True, exist_ok=True)
    module = out_dir / module_name(target)
    stamp = module.with_suffix(".sha256")
    with FileLock(module.with_suffix(".lock")):
        if not (module.exists() and stamp.exists() and stamp.read_bytes() == digest):
            stamp.unlink(missing_ok=True)
            _compile(command, module)
            stamp.write_bytes(digest)
    return module


def _compile(command: list[str], module: Path) -> None:
    # A running game may have the old file mapped, so it is replaced and never rewritten.
    fresh = module.parent / "building" / module.name
    fresh.parent.mkdir(exist_ok=True)
    done = subprocess.run(
        [*command, "-o", str(fresh)], capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        raise ToolgunError(f"{command[0]} could not build {module.name}:\n{done.stderr.strip()}")
    fresh.replace(module)
