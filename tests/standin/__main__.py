"""The program behind scripts/standin."""

import argparse
import signal
import sys
from pathlib import Path

from tests.standin.control import StandinError, StandinGame
from toolgun.errors import ToolgunError


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/standin",
        description="Run the stand-in game, a test host that is not Garry's Mod. "
        "It prints `ready` once its map is loaded; its console goes to stderr.",
    )
    parser.add_argument("--dedicated", action="store_true", help="be a dedicated server")
    parser.add_argument(
        "--addon", metavar="DIR", type=Path, action="append", default=[], help="mount an addon"
    )
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        with StandinGame(
            None, options.dedicated, options.addon, fps=66.67, on_output=sys.stderr.write
        ) as game:
            print("ready", flush=True)
            return game.wait_for_exit(None)
    except KeyboardInterrupt:
        return 0
    except (StandinError, ToolgunError) as error:
        print(f"standin: {error}", file=sys.stderr)
        return 2


sys.exit(main())
