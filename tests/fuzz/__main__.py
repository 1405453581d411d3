"""Run one fuzz target: see scripts/fuzz."""

import os
import sys
from pathlib import Path

from tests.standin.cache import cached, run

ROOT = Path(__file__).resolve().parents[2]
NATIVE = ROOT / "native"
DEFAULTS = ["-max_len=2048", "-timeout=10", "-rss_limit_mb=1024"]


def fuzz_module(options):
    harness = Path(__file__).with_name("link_frames.c")
    sources = [harness, NATIVE / "buffer.c", NATIVE / "queue.c", NATIVE / "journal.c"]
    flags = ["-g", "-O1", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]

    def make(folder):
        run("clang", *flags, f"-I{NATIVE}", *sources, "-o", folder / "fuzzer")

    program = cached("fuzz-module", [harness, *sorted(NATIVE.glob("*.[ch]")), *flags], make)
    os.execv(program / "fuzzer", ["fuzzer", *options])


def fuzz_python(name, corpus, options):
    import atheris

    with atheris.instrument_imports(include=["toolgun", "toolgun_glua", "toolgun_wiki"]):
        from tests.fuzz.targets import TARGETS

    for number, seed in enumerate(TARGETS[name].seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup([name, *options], TARGETS[name].run)
    atheris.Fuzz()


def main(name, folder, *more):
    corpus = Path(folder, name)
    corpus.mkdir(parents=True, exist_ok=True)
    options = [*DEFAULTS, f"-artifact_prefix={corpus}-", *more, str(corpus)]
    if name == "module":
        fuzz_module(options)
    else:
        fuzz_python(name, corpus, options)


if __name__ == "__main__":
    main(*sys.argv[1:])
