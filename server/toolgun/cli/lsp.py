"""`toolgun lsp`: the relay for editors."""

import argparse
from pathlib import Path

from toolgun.process.dialects import Lsp, field, parse
from toolgun.process.relay import Relay, standard_streams
from toolgun_lsp.uris import named_folders


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--root", metavar="DIR", help="the workspace, if the editor names none")
    # Some editors add these to every server's command.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    dialect = Lsp()
    source, output = standard_streams()
    first = dialect.read(source)
    if first is None:
        return 0
    params = field(parse(first), "params")
    listed = field(params, "workspaceFolders")
    uris = [field(folder, "uri") for folder in listed] if isinstance(listed, list) else []
    folders = named_folders(uris, field(params, "rootUri"), field(params, "rootPath"))
    root = folders[0] if folders else Path(args.root or ".")
    return Relay(dialect, root.resolve(), {"protocol": "lsp"}, output).run(source, first)
