"""What the terminal and the workspace's process say to each other: one JSON object a line."""

import json
from typing import Any, Final, Literal, TypeAlias

import msgspec

from toolgun.game.frames import Realm

Mode: TypeAlias = Literal["console"] | Realm
Color: TypeAlias = tuple[int, int, int]

COMMANDS: Final = {
    ":console": "type console commands",
    ":server": "type Lua for the server; `:server CODE` runs one line",
    ":client": "the same for the client",
    ":menu": "the same for the menu",
    ":game": "list the games; `:game ID` chooses one",
    ":packages": "list the addons' tool packages",
    ":allow": "`:allow NAME` shows a package, and asks whether agents may run it",
    ":revoke": "`:revoke NAME` takes that back",
    ":help": "this list",
    ":quit": "leave, as Ctrl+D does; the game goes on",
}


class _Message(msgspec.Struct, tag=True):
    pass


class Enter(_Message):
    mode: Mode
    text: str


class Complete(_Message):
    id: int
    mode: Mode
    text: str


class Answer(_Message):
    yes: bool


class Printed(_Message):
    game: str
    """Empty while there is only one to show."""
    lines: list[list[tuple[Color, str]]]


class Running(_Message):
    games: list[str]


class AgentCall(_Message):
    client: str
    tool: str
    arguments: dict[str, Any]


class Question(_Message):
    text: str
    source: str


class Done(_Message):
    """Ends an `Enter`."""

    text: str = ""
    failed: bool = False


class Completions(_Message):
    id: int
    replaces: int
    """How many of the last characters."""
    names: dict[str, str]
    """Each with a few words about it."""


FromTerminal: TypeAlias = Enter | Complete | Answer
ToTerminal: TypeAlias = Printed | Running | AgentCall | Question | Done | Completions


def encode(message: FromTerminal | ToTerminal) -> bytes:
    # Unlike msgspec, `json` carries whatever an agent may send, such as half a surrogate pair.
    return json.dumps(msgspec.to_builtins(message)).encode() + b"\n"


def decode(line: bytes, kinds: Any) -> Any:
    return msgspec.convert(json.loads(line), kinds)
