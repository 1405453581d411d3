"""`toolgun setup`."""

import argparse
import sys

from toolgun.cli.mcp import add_root_option, root_of
from toolgun.setup import clients, files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", choices=("cursor", "zed", "vscode", "claude", "neovim", "helix"))
    add_root_option(parser)
    parser.add_argument("--print", action="store_true", help="show the settings and write nothing")
    parser.add_argument(
        "--replace", action="store_true", help="overwrite other values of the same settings"
    )


def run(args: argparse.Namespace) -> int:
    command = clients.short_command()
    if args.client == "neovim":
        print("Add this to init.lua, for Neovim 0.11 or newer:", file=sys.stderr)
        print(clients.neovim(command), end="")
        return 0
    client = clients.clients(command, clients.full_command())[args.client]
    if args.print:
        print(f"For {client.file}:", file=sys.stderr)
        print(files.merged(client.file, "", client.settings).text, end="")
        return 0
    file = root_of(args) / client.file
    outcome = files.update(file, client.settings, replace=args.replace)
    if outcome.changed:
        print(f"Added toolgun to {file}.")
    if outcome.kept:
        print(
            f"{file} has other values for {' and '.join(outcome.kept)}, which were kept."
            " --print shows toolgun's, and --replace writes them."
        )
        return 1
    print(client.next_step if outcome.changed else f"{file} is already set up.")
    return 0
