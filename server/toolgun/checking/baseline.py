"""A record of the findings that an addon has today, so that only new ones fail a check.

It holds no line numbers and no messages: lines move, and wording changes with the wiki.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Final

import msgspec

from toolgun.errors import ToolgunError
from toolgun.report.model import Located, relative
from toolgun_glua.saving import replace_users_file
from toolgun_glua.text import printable

VERSION: Final = 1
_MAX_TEXT: Final = 200


class _Entry(msgspec.Struct, frozen=True, order=True):
    path: str
    """From the baseline's own folder."""
    rule: str
    code: str
    """The marked text."""
    line: str


class _Document(msgspec.Struct):
    version: int
    findings: msgspec.Raw


class Baseline:
    def __init__(self, file: Path, *, may_be_new: bool = False) -> None:
        self.file = file
        self._folder = os.path.dirname(os.path.realpath(file))
        self._names: dict[str, str] = {}
        self._entries = [] if may_be_new and not os.path.exists(file) else self._read()

    def new_among(self, findings: Sequence[Located]) -> list[Located]:
        """Each entry excuses one finding: on the same line of code, or else with the same mark."""
        fresh = [(self._entry(finding), finding) for finding in findings]
        unused = self._entries
        likenesses: tuple[Callable[[_Entry], object], ...] = (
            lambda it: it,
            lambda it: (it.path, it.rule, it.code),
        )
        for likeness in likenesses:
            stock = Counter(map(likeness, unused))
            unmatched = []
            for entry, finding in fresh:
                if stock[likeness(entry)] > 0:
                    stock[likeness(entry)] -= 1
                else:
                    unmatched.append((entry, finding))
            fresh = unmatched
            unused = [it for it in stock.elements() if isinstance(it, _Entry)]
        return [finding for _, finding in fresh]

    def update(self, findings: Sequence[Located], checked: Sequence[Path]) -> None:
        """Entries for files that exist but were not checked this time are kept."""
        names = {self._name(str(path)) for path in checked}
        kept = [
            it
            for it in self._entries
            if it.path not in names and os.path.exists(os.path.join(self._folder, it.path))
        ]
        self._entries = sorted([*kept, *map(self._entry, findings)])
        rows = (json.dumps(msgspec.to_builtins(it), ensure_ascii=False) for it in self._entries)
        text = f'{{"version": {VERSION}, "findings": [\n' + ",\n".join(rows) + "\n]}\n"
        try:
            replace_users_file(self.file, text.encode())
        except OSError as error:
            raise ToolgunError(f"cannot write {self.file}: {error.strerror}.") from error

    def _read(self) -> list[_Entry]:
        try:
            text = self.file.read_text("utf-8-sig")
            document = msgspec.json.decode(text, type=_Document)
            if document.version != VERSION:
                raise ToolgunError(
                    f"{self.file} is a baseline of version {document.version}, but this toolgun "
                    f"reads version {VERSION}. Upgrade toolgun, or delete it and write it anew."
                )
            return msgspec.json.decode(document.findings, type=list[_Entry])
        except FileNotFoundError as error:
            raise ToolgunError(
                f"{self.file} does not exist. Add --update-baseline once to write it."
            ) from error
        except OSError as error:
            raise ToolgunError(f"cannot read {self.file}: {error.strerror}.") from error
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise ToolgunError(f"{self.file} is not a toolgun baseline: {error}.") from error

    def _name(self, label: str) -> str:
        if label not in self._names:
            path = relative(os.path.realpath(label), self._folder)
            self._names[label] = printable(PurePath(path).as_posix())
        return self._names[label]

    def _entry(self, finding: Located) -> _Entry:
        spot = finding.spot
        code, line = (
            printable("".join(it[: 4 * _MAX_TEXT].split())[:_MAX_TEXT])
            for it in (spot.marked, spot.source)
        )
        return _Entry(self._name(spot.path), finding.rule, code, line)
