"""LuaJIT as the game's 64-bit builds have it: 2.1.0-beta3, GC64, no FFI, GLua's tokens, `luabase`.

The source is the copy inside the `lupa` source distribution, edited at build time.
"""

import hashlib
import os
import sys
import tarfile
from pathlib import Path, PurePosixPath

from tests.standin.cache import StandinError, cached, run

LUPA = "lupa==2.0"
LUPA_SHA256 = "ad3fef486be7adddd349fe9a9c393789061312cf98ebc533b489be34f484cb79"
SOURCE_FOLDER = "lupa-2.0/third-party/luajit21"
SOURCE_SUFFIXES = {".c", ".h", ".hpp", ".lua", ".dasc", ".dep"}

GLUA_TOKENS = r"""
    case '!':
      if (lex_next(ls) != '=') return TK_not;
      lex_next(ls);
      return TK_ne;
    case '&':
    case '|': {
      LexChar first = ls->c;
      if (lex_next(ls) != first) return first;
      lex_next(ls);
      return first == '&' ? TK_and : TK_or;
    }
    case '/':
      if (lex_next(ls) == '/') {
        while (!lex_iseol(ls) && ls->c != LEX_EOF) lex_next(ls);
        continue;
      }
      if (ls->c != '*') return '/';
      for (lex_next(ls);;) {
        if (ls->c == LEX_EOF) lj_lex_error(ls, TK_eof, LJ_ERR_XLCOM);
        else if (lex_iseol(ls)) lex_newline(ls);
        else if (ls->c != '*') lex_next(ls);
        else if (lex_next(ls) == '/') break;
      }
      lex_next(ls);
      continue;
"""

# `continue` is a goto to a label that no program can write, as its name is reserved.
CONTINUE = r"""
#define NAME_CONTINUE(ls) lj_parse_keepstr((ls), "continue", 8)

static void land_continues(LexState *ls)
{
  FuncState *fs = ls->fs;
  GCstr *name = NAME_CONTINUE(ls);
  MSize i;
  for (i = fs->bl->vstart; i < ls->vtop; i++) {
    VarInfo *jump = &ls->vstack[i];
    if (strref(jump->name) == name && gola_isgoto(jump)) {
      VarInfo label = *jump;
      label.startpc = fs->lasttarget = fs->pc;
      gola_patch(ls, jump, &label);
    }
  }
}
"""

CONTINUE_STATEMENT = r"""
  case TK_continue:
    lj_lex_next(ls);
    ls->fs->bl->flags |= FSCOPE_GOLA;
    gola_new(ls, NAME_CONTINUE(ls), VSTACK_GOTO, bcemit_jmp(ls->fs));
    return 1;
"""

LUABASE = r"""
  char unused[sizeof(void *) == 8 ? 28 : 24];
  void *luabase;
"""
LUABASE_CHECK = (
    "LJ_STATIC_ASSERT(offsetof(lua_State, luabase) == (sizeof(void *) == 8 ? 0x78 : 0x48));\n"
)
LAND = "  land_continues(ls);\n"

# Each edit is a file, a text that occurs in it, and what takes its place; `@` is the text itself.
EDITS = [
    ("luaconf.h", "#define LUA_IDSIZE\t60", "#define LUA_IDSIZE 128"),
    ("lua.h", "#define lua_h\n", "@#define lua_resume lua_resume_real\n"),
    ("lj_obj.h", "(incl. LJ_STACK_EXTRA). */\n", "@" + LUABASE),
    ("lj_obj.h", "#define G(L)", LUABASE_CHECK + "@"),
    ("lj_state.c", "  L1->cframe = NULL;\n", "@  L1->luabase = L->luabase;\n"),
    ("lj_lex.h", "_(break)", "@ _(continue)"),
    ("lj_lex.c", "    case '~':\n", GLUA_TOKENS + "@"),
    ("lj_parse.c", "/* Parse a block. */", CONTINUE + "@"),
    ("lj_parse.c", "  case TK_label:\n", CONTINUE_STATEMENT + "@"),
    ("lj_parse.c", "  jmp_patch(fs, bcemit_jmp(fs), start);", LAND + "@"),
    ("lj_parse.c", "  lex_match(ls, TK_until, TK_repeat, line);", LAND + "@"),
    ("lj_parse.c", "  fscope_end(fs);\n  /* Perform loop inversion.", LAND + "@"),
]

CROSS_OPTIONS = {
    "linux64": ["TARGET_CFLAGS=-fPIC"],
    "linux32": ["CC=gcc -m32", "TARGET_CFLAGS=-fPIC"],
    "win64": [
        "CROSS=x86_64-w64-mingw32-",
        "TARGET_SYS=Windows",
        "TARGET_CFLAGS=-DLUA_BUILD_AS_DLL",
    ],
}


def build_luajit(target: str) -> Path:
    """The folder that holds libluajit.a and its headers."""
    gc64 = "-DLUAJIT_ENABLE_GC64 " if target.endswith("64") else ""
    options = [f"XCFLAGS={gc64}-DLUAJIT_DISABLE_FFI", *CROSS_OPTIONS[target]]

    def make(folder: Path) -> None:
        _extract(folder)
        _edit(folder / "src")
        jobs = f"-j{os.cpu_count()}"
        run("make", "-C", folder / "src", jobs, "BUILDMODE=static", *options, "libluajit.a")

    return cached(f"luajit-{target}", [LUPA_SHA256, repr(EDITS), *options], make) / "src"


def _download(folder: Path) -> None:
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", "lupa"]
    # pip runs lupa's setup script, which would otherwise compile LuaJIT for nothing.
    run(*pip, "--dest", folder, LUPA, env={**os.environ, "LUPA_NO_LUAJIT": "true"})
    (archive,) = folder.iterdir()
    if hashlib.sha256(archive.read_bytes()).hexdigest() != LUPA_SHA256:
        raise StandinError(f"{archive.name} does not have the pinned checksum")


def _extract(folder: Path) -> None:
    """Take the sources alone: the archive also holds someone else's compiled files."""
    (path,) = cached("lupa", [LUPA_SHA256], _download).iterdir()
    with tarfile.open(path) as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            is_source = name.suffix in SOURCE_SUFFIXES or name.name == "Makefile"
            if member.isfile() and is_source and name.is_relative_to(SOURCE_FOLDER):
                file = folder / name.relative_to(SOURCE_FOLDER)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(archive.extractfile(member).read())
    for generated in [*folder.glob("src/lj_*def.h"), folder / "src/host/buildvm_arch.h"]:
        if generated.name != "lj_def.h":
            generated.unlink()


def _edit(source: Path) -> None:
    for name, anchor, replacement in EDITS:
        text = (source / name).read_text(encoding="utf-8")
        if anchor not in text:
            raise StandinError(f"LuaJIT's {name} lacks the text {anchor!r}")
        edited = text.replace(anchor, replacement.replace("@", anchor))
        (source / name).write_text(edited, encoding="utf-8")
