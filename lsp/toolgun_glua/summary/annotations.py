"""LuaLS annotations (`---@param` and kin), read into the wiki's notation for types."""

import re
from typing import Final

from msgspec import Struct, field

from toolgun_glua.summary import terms
from toolgun_glua.summary.model import ALIASES
from toolgun_glua.summary.recorder import Recorder
from toolgun_glua.syntax.lexer import NAME, Tokens

_TAG: Final = re.compile(r"---\s?@(\w+)\s*(.*)")
_ALTERNATIVE: Final = re.compile(r"---\s?\|\s*(.*)")
_SIMPLE_TYPE: Final = re.compile(r"(\w+(?:\.\w+)*)(\[\])?\??")
"""A name that ends in a dot would stand for a library."""
_SPELLINGS: Final = {"integer": "number", "bool": "boolean", "true": "boolean", "false": "boolean"}


class Annotation(Struct):
    """The tags in the comments before one statement."""

    params: dict[str, str] = field(default_factory=dict)
    returns: list[str] = field(default_factory=list)
    type: str = ""
    declares: str = ""
    """The class that the statement's table is."""
    deprecated: str | None = None
    overloaded: bool = False


def read_type(text: str) -> str:
    """The type that `text` starts with. Forms that checking has no use for become `any`."""
    words = "|".join(part.strip() for part in text.split("|")).split(maxsplit=1)
    options = []
    for option in (words[0].rstrip(",") if words else "").split("|"):
        if option[:1] in ('"', "'"):
            options.append("string")
        elif match := _SIMPLE_TYPE.fullmatch(option):
            name = "number" if match[1].isdigit() else _SPELLINGS.get(match[1], match[1])
            options.append(f"table<{name}>" if match[2] else name)
            if option.endswith("?"):
                options.append("nil")
        else:
            return "any"
    return "|".join(dict.fromkeys(options))


def collect(tokens: Tokens, recorder: Recorder) -> dict[int, Annotation]:
    """Annotations by the offset of the token after them. Classes and aliases become facts."""
    found = {}
    if "---@" in tokens.text or "--- @" in tokens.text:
        for index, gap in enumerate(tokens.gaps):
            if "@" in gap:
                found[tokens.starts[index]] = _read_block(tokens, index, recorder)
    return found


def _read_block(tokens: Tokens, index: int, recorder: Recorder) -> Annotation:
    annotation = Annotation()
    alias = ""
    # A comment on the line of the code before it speaks of that code.
    own_lines = tokens.end(index - 1) + len(tokens.gaps[index].partition("\n")[0]) if index else 0
    for offset, comment in tokens.comments_before(index):
        if alias and (more := _ALTERNATIVE.match(comment)):
            _define_alias(recorder, alias, more[1])
        match = _TAG.match(comment)
        if match is None or offset < own_lines:
            continue
        tag, text = match[1], re.sub(r"^(\(\w+\)|public |private |protected )\s*", "", match[2])
        name, _, rest = text.replace("\t", " ").partition(" ")
        if tag == "param":
            optional = "|nil" if name.endswith("?") else ""
            annotation.params[name.rstrip("?")] = read_type(rest) + optional
        elif tag == "return":
            annotation.returns.append(read_type(text))
        elif tag == "type":
            annotation.type = read_type(text)
        elif tag == "deprecated":
            annotation.deprecated = text.strip()
        elif tag == "overload":
            annotation.overloaded = True
        elif tag == "class":
            name, _, parent = (part.strip() for part in text.partition(":"))
            annotation.declares = terms.of_class("META", name.partition(" ")[0])
            recorder.inherit(annotation.declares, terms.of_type(read_type(parent)))
        elif tag == "field" and annotation.declares and NAME.fullmatch(name.rstrip("?")):
            value = terms.of_type(read_type(rest))
            recorder.define(annotation.declares, name.rstrip("?"), value, offset)
        elif tag == "alias":
            alias = name
            _define_alias(recorder, alias, rest)
    return annotation


def _define_alias(recorder: Recorder, name: str, text: str) -> None:
    if meaning := read_type(text) if text.strip() else "":
        recorder.inherit(terms.of_class("META", name), terms.of_type(meaning))
        recorder.note(ALIASES + terms.escape(name), terms.of_type(meaning))
