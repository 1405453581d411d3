"""What every tool that talks to a game shares."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, TypeAlias

from toolgun.game.errors import GameError
from toolgun.tools.declare import Call, Image, Reply

if TYPE_CHECKING:
    from toolgun.game.game import Game

Instance: TypeAlias = Annotated[str | None, "The game's id, when several are running"]


async def choose_game(call: Call, instance: str | None) -> Game:
    """The named game, else the connection's selected one, else the only one."""
    try:
        return await call.services.games.choose(instance or call.connection.game)
    except GameError as error:
        # The caller hears once that the selected game has gone. A restarted one has another id.
        if not instance and error.code in ("instance_gone", "game_not_running"):
            call.connection.game = None
        raise


def live_reply(
    game: Game, realm: str, text: str, *, images: tuple[Image, ...] = (), failed: bool = False
) -> Reply:
    """A result that starts with the status line. `realm` is empty when none was involved."""
    return Reply(f"{game.status_line(realm)}\n{text}", images, failed)
