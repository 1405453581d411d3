"""What can be shown while the rest of the workspace is still being read."""

import re
from collections.abc import Iterator
from pathlib import Path

from toolgun_glua.findings import Finding
from toolgun_glua.queries.caret import Caret
from toolgun_glua.queries.reader import Reader
from toolgun_glua.queries.subject import Member, subject_at
from toolgun_glua.rules import syntax_error
from toolgun_glua.rules.registry import RULES
from toolgun_glua.summary.model import DIALECT
from toolgun_glua.workspace import Workspace

_SELF_CONTAINED = {
    syntax_error.RULE.name,
    *(rule.name for rule in RULES.values() if rule.on_tree and not rule.on_file),
}


def early_findings(workspace: Workspace, path: Path) -> list[Finding]:
    """Those that no other file can take back. Other files may show that one is not GLua at all."""
    if any(key.startswith(DIALECT) for key in workspace.source(path).summary.facts):
        return []
    return [it for it in workspace.syntax_findings(path) if it.rule in _SELF_CONTAINED]


def member_at(workspace: Workspace, path: Path, offset: int) -> str | None:
    """The name of the global or member at a place."""
    reader = Reader(workspace, path)
    subject = subject_at(reader, reader.source, offset)
    return subject.target.name if subject and isinstance(subject.target, Member) else None


def is_in_text(workspace: Workspace, path: Path, offset: int) -> bool:
    """Whether the place is in a string or a comment, where only other files can tell a name."""
    caret = Caret(workspace, path, offset + 1)
    return caret.in_string or caret.in_comment


def read_definers(name: str, workspace: Workspace) -> Iterator[bool]:
    """Go through the unread files, and read at once those that look as if they define the name.

    Yields for each file whether it was read. Searching a text is 50 times as quick as reading it.
    """
    word, stem = re.escape(name), re.sub("^[GS]et(?=.)", "", name)
    defines = re.compile(
        rf"""{word}(?:["']\s*\])?(?:\s*,\s*[\w.]+)*\s*=(?!=)|function\s+[\w.:]*{word}\s*\("""
        rf"""|@field.*{word}|(?:NetworkVar|AccessorFunc|module).*["']{re.escape(stem)}["']"""
    )
    return workspace.read_early(lambda text: stem in text and bool(defines.search(text)))
