"""Stands in for vbsp: prints what it prints, and writes the files that it writes."""

import os
import sys
import threading
from pathlib import Path

base = sys.argv[-1]
lines = ["Valve Software - vbsp.exe (Jan  1 2026)", f"Loading {base}.vmf"]
Path(base + ".arguments").write_text("\n".join([str(os.getpid()), *sys.argv[1:]]), "utf-8")
if "-leak" in sys.argv:
    lines += ["**** leaked ****", "Entity info_player_start (0.00 0.00 2.00) leaked!"]
    Path(base + ".lin").write_text("900 0 1\n300 0 1\n0 0 2\n")
if "-crash" in sys.argv:
    print(*lines, "Something new went wrong", sep="\n")
    sys.exit(3)
if "-hang" in sys.argv:
    print("Building faces...", flush=True)
    threading.Event().wait(60)
lines.append("1 second elapsed")
Path(base + ".bsp").write_bytes(b"VBSP")
with open(base + ".log", "a", encoding="utf-8") as log:
    for stream in (sys.stdout, log):
        print(*lines, sep="\n", file=stream)
