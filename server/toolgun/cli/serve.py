"""`toolgun serve`: network access, for as long as this command runs."""

import argparse
import json
from contextlib import closing, suppress

from toolgun.cli import mcp
from toolgun.errors import ToolgunError
from toolgun.network.token import load_token
from toolgun.process.launch import Attachment, attach
from toolgun.process.link import HOST

DEFAULT_PORT = 27512
"""Where GTerm's clients look."""


def configure(parser: argparse.ArgumentParser) -> None:
    mcp.configure(parser)
    parser.add_argument(
        "--port", type=int, default=DEFAULT_PORT, help="default: %(default)s; 0 takes a free one"
    )
    parser.add_argument("--token", action="store_true", help="print the token, and exit")
    parser.add_argument("--new-token", action="store_true", help="replace the token first")


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.port <= 65535:
        raise ToolgunError("--port must be from 0 to 65535.")
    token = load_token(renew=args.new_token)
    if args.token:
        print(token)
        return 0
    with closing(attach(mcp.root_of(args), mcp.hello("network", args))) as process:
        with suppress(OSError):
            process.socket.sendall(json.dumps({"port": args.port, "token": token}).encode() + b"\n")
            reply = json.loads(process.incoming.readline() or "{}")
            if "error" in reply:
                problem = f"Cannot listen on port {args.port}: {reply['error']}."
                raise ToolgunError(f"{problem} Choose another with --port.")
            if reply:
                print(f"MCP:     http://{HOST}:{reply['port']}/mcp")
                print(f"Console: ws://{HOST}:{reply['port']}/ws/")
                print("Both need the token from `toolgun serve --token`. Ctrl+C stops.", flush=True)
                _await_end(process)
        raise ToolgunError(f"The workspace's process stopped. Its log is {process.log}.")


def _await_end(process: Attachment) -> None:
    # On Windows, Ctrl+C does not interrupt a wait that has no end.
    process.socket.settimeout(0.5)
    while True:
        with suppress(TimeoutError):
            if not process.socket.recv(1):
                return
