"""The wiki's markup as a tree: XML-like tags with Markdown between them, seldom well-formed.

An HTML parser would take `table<Player>` and the `<` in code for tags, so this is a tree builder
for Beautiful Soup that knows which tags the wiki has and where each may stand.
"""

import html
import re
from typing import Any, Final

from bs4 import BeautifulSoup
from bs4.builder import TreeBuilder

MAX_DEPTH: Final = 24

CODE_SPAN: Final = "code-span"
CODE_BLOCK: Final = "code-block"
NOTICES: Final = frozenset(
    {"note", "warning", "bug", "deprecated", "removed", "internal", "validate", "added", "changed"}
    | {"rendercontext"}
)
SUBJECTS: Final = frozenset({"function", "type", "panel", "enum", "structure"})

_ROOT = frozenset({BeautifulSoup.ROOT_TAG_NAME})
_PARENTS: Final = {
    **dict.fromkeys([*SUBJECTS, "example"], _ROOT),
    **dict.fromkeys(["realm", "file", "summary", "args", "rets", "items", "fields"], SUBJECTS),
    **dict.fromkeys(["parent", "preview", "predicted", "ishook", "ispanel", "value"], SUBJECTS),
    "overrides": SUBJECTS,
    "description": SUBJECTS | {"example"},
    "output": frozenset({"example"}),
    "arg": frozenset({"args", "callback"}),
    "ret": frozenset({"rets", "callback"}),
    "item": frozenset({"items", "fields"}),
}
_EMPTY = frozenset({"br", "hr", "img", "image", "upload"})
_ANYWHERE = NOTICES | {"callback", "page"}
# Also ordinary words, as in `table<table>` or "press <key>": tags only on a page that closes them.
_IF_CLOSED = re.compile(
    "key|cat|title|code|a|b|i|u|s|p|em|strong|kbd|sup|sub|pre|div|span|center|small|font|details"
    "|summary|blockquote|ul|ol|li|table|thead|tbody|tr|td|th|h[1-6]|youtube|video|audio|source"
    "|ambig|appendedenums|pagelist|tags|iframe|script|style"
)

_VALUE = r"""(?:"[^"\n]{0,2000}+"|'[^'\n]{0,2000}+'|[^\s"'<>/]{1,200}+)"""
_ATTRIBUTE = re.compile(rf"([\w-]+)\s*=\s*({_VALUE})")
_TOKEN = re.compile(
    r"(?P<fence>`{3,}+|^~{3,}+(?=\w*$))"
    r"|(?<![\\`])(?P<ticks>``?+)(?P<span>[^\n]{1,500}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<comment><!--)"
    r"|</(?P<close>[A-Za-z][\w-]*+)\s*+>"
    rf"|<(?P<open>[A-Za-z]\w*+)(?P<attributes>(?:\s*+[\w-]++(?:\s*+=\s*+{_VALUE})?\"?){{0,12}}+)"
    r"\s*+(?P<empty>/?)>"
    rf"|<(?P<unfinished>{'|'.join(sorted(NOTICES))})(?=[ \t]*+\n)",
    re.MULTILINE,
)
_PAGE_ADDRESS = re.compile(r"([^<\n]{0,300}+)</page>|([\w.:/]*\w)")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_ENTITY = re.compile(r"&#?\w{1,10};")


def printable(text: str) -> str:
    """Without terminal escapes and the marks that reorder text."""
    return _CONTROL.sub("", text)


def _unescape(text: str) -> str:
    return printable(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))


class _Reader:
    def __init__(self, markup: str, soup: BeautifulSoup) -> None:
        self._markup = markup
        self._soup = soup
        self._closed = {name.lower() for name in re.findall(r"</(\w+)", markup)}

    def read(self) -> None:
        at = 0
        while token := _TOKEN.search(self._markup, at):
            self._text(self._markup[at : token.start()])
            at = self._token(token)
        self._text(self._markup[at:])

    def _token(self, token: re.Match[str]) -> int:
        """Add the token to the tree, and return where to read on."""
        if token["fence"]:
            return self._code(token.end(), token["fence"], {"fenced": "yes"})
        if token["span"]:
            if self._overrun(token["span"]) is not None:
                self._text(token["ticks"])
                return token.end("ticks")
            self._leaf(CODE_SPAN, {}, _unescape(token["span"]))
        elif token["comment"]:
            end = self._markup.find("-->", token.end(), token.end() + 5000)
            if end >= 0:
                return end + len("-->")
            self._text(token[0])
        elif token["close"]:
            self._soup.handle_endtag(token["close"].lower())
        elif token["unfinished"]:
            self._start(token["unfinished"], {})
        else:
            return self._tag(token)
        return token.end()

    def _tag(self, token: re.Match[str]) -> int:
        name = token["open"].lower()
        attributes = {
            key.lower(): _unescape(value[1:-1] if value[0] in "\"'" else value)
            for key, value in _ATTRIBUTE.findall(token["attributes"])
        }
        if name in _EMPTY:
            self._leaf(name, attributes, "")
        elif name == "code" and not token["empty"] and self._is_tag(name):
            return self._code(token.end(), "</code>", attributes)
        elif name == "page" and (address := _PAGE_ADDRESS.match(self._markup, token.end())):
            self._leaf(name, attributes, _unescape(address[1] or address[2] or ""))
            return address.end()
        elif self._enter_parent(name, attributes) or self._is_tag(name):
            self._start(name, attributes)
            if token["empty"]:
                self._soup.handle_endtag(name)
        else:
            self._text(token[0])
        return token.end()

    def _is_tag(self, name: str) -> bool:
        if name == "code" and self._soup.tagStack[-1].name == "example":
            return True
        return name in _ANYWHERE or (name in self._closed and bool(_IF_CLOSED.fullmatch(name)))

    def _enter_parent(self, name: str, attributes: dict[str, str]) -> bool:
        """Close whatever was left open between here and the tag's rightful parent."""
        parents = _PARENTS.get(name)
        if parents is None or not (attributes or name in self._closed):
            return False
        stack = self._soup.tagStack
        if name == "example" and stack[-1].name != name and stack[-1].name in self._closed:
            return True  # Some stand inside a description.
        if not any(tag.name in parents for tag in stack):
            return False
        while stack[-1].name not in parents:
            self._soup.handle_endtag(stack[-1].name)
        return True

    def _code(self, start: int, closer: str, attributes: dict[str, str]) -> int:
        end = self._markup.find(closer, start)
        end = len(self._markup) if end < 0 else end
        code, after = self._markup[start:end], end + len(closer)
        if (overrun := self._overrun(code)) is not None:
            code, after = code[:overrun], start + overrun
        if "\n" in code or self._soup.tagStack[-1].name == "example":
            self._leaf(CODE_BLOCK, attributes, code)
        else:
            self._leaf(CODE_SPAN, {}, _unescape(code))
        return after

    def _overrun(self, code: str) -> int | None:
        """Where code that was never closed runs into the end of the tag around it."""
        if "</" not in code:
            return None
        ends = [
            end
            for tag in self._soup.tagStack
            if (end := code.find(f"</{tag.name}>")) >= 0 and code.find(f"<{tag.name}", 0, end) < 0
        ]
        return min(ends, default=None)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._soup.tagStack) < MAX_DEPTH:
            self._soup.handle_starttag(name, None, None, dict(attributes))

    def _leaf(self, name: str, attributes: dict[str, str], text: str) -> None:
        self._soup.handle_starttag(name, None, None, dict(attributes))
        if text:
            self._soup.handle_data(text)
        self._soup.handle_endtag(name)

    def _text(self, text: str) -> None:
        if text:
            self._soup.handle_data(_unescape(text) if "&" in text else text)


class _Builder(TreeBuilder):
    NAME = "facepunch-wiki"
    DEFAULT_PRESERVE_WHITESPACE_TAGS = {BeautifulSoup.ROOT_TAG_NAME}  # noqa: RUF012

    def feed(self, markup: Any) -> None:
        assert self.soup is not None
        _Reader(markup, self.soup).read()


def parse(markup: str) -> BeautifulSoup:
    # The last newline keeps Beautiful Soup from warning that a short page looks like a URL.
    return BeautifulSoup(printable(re.sub("\r\n?", "\n", markup)) + "\n", builder=_Builder())
