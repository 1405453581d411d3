"""The workspace's process, as a relay starts it: `python -P -m toolgun.process ROOT RECORD`."""

import asyncio
import faulthandler
import gc
import logging
import os
import sys
import threading
from pathlib import Path

from toolgun.process.server import Server

WINDOWS_STACK_BYTES = 16 << 20


def main(root: Path, record: Path) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    faulthandler.enable()
    # The loop waits this long for the analysis thread after each of its system calls.
    sys.setswitchinterval(0.001)
    # Syntax trees are many small objects that live long; searching them for cycles finds nothing.
    gc.set_threshold(50_000, 20, 100)
    if sys.platform == "win32":
        # The parser raises the recursion limit past what the main thread's 2 MB can hold, so a
        # deeply nested message would end the process instead of raising RecursionError.
        threading.stack_size(WINDOWS_STACK_BYTES)
        (serving := threading.Thread(target=_serve, args=(root, record))).start()
        serving.join()
    else:
        _serve(root, record)


def _serve(root: Path, record: Path) -> None:
    try:
        asyncio.new_event_loop().run_until_complete(Server(root, record).run())
    except Exception:
        # A relay shows the log's last line, which a tidy exit would fill with its own complaints.
        logging.exception("The process failed")
        os._exit(1)
    # All is saved. A thread that waits on the network must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
