"""Pictures from a game's client, at a size that suits a model."""

import asyncio
import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

import msgspec

from toolgun.game.errors import GameError
from toolgun.game.game import Game

Format: TypeAlias = Literal["jpeg", "png"]

WIDTH: Final = 1280
HEIGHT: Final = 720
QUALITY: Final = 85
MAX_ENLARGEMENT: Final = 4
MAX_BYTES: Final = 750_000
"""1 MB in Base64, above which some clients refuse a result."""


@dataclass(frozen=True)
class Picture:
    data: bytes
    mime_type: str
    caption: str
    """Its size, and what it shows."""


@dataclass(frozen=True)
class Encoding:
    """A picture fits within `w` by `h`, and keeps its shape."""

    format: Format = "jpeg"
    quality: int = QUALITY
    w: int = WIDTH
    h: int = HEIGHT


class Captured(msgspec.Struct):
    data: bytes
    area: list[int]
    screen: tuple[int, int]
    note: str = ""


async def _capture(game: Game, name: str, args: Mapping[str, object], hide_menu: bool) -> Captured:
    """People open the escape menu to free the mouse, and the game captures nothing under it."""
    try:
        return await game.call("client", name, args, returns=Captured)
    except GameError as error:
        if error.code != "menu_open" or not hide_menu:
            raise
    try:
        await game.call("menu", "hide_menu")
        captured = await game.call("client", name, args, returns=Captured)
    finally:
        with suppress(GameError):
            await game.call("menu", "restore_menu")
    captured.note = ", with the escape menu closed for a moment"
    return captured


async def take_screenshot(
    game: Game,
    encoding: Encoding | None = None,
    *,
    region: Sequence[int] | None = None,
    panel: str | None = None,
    hide_menu: bool = True,
) -> Picture:
    """The next frame, or a part of it enlarged. Raises GameError, which says why there is none."""
    encoding = encoding or Encoding()
    is_part = bool(region or panel)
    # PNG stalls the game for longer, but JPEG's blocks would show once enlarged.
    args = {"format": "png" if is_part else encoding.format, "region": region, "panel": panel}
    captured = await _capture(game, "screenshot", args, hide_menu)
    screen = "the {}x{} screen".format(*captured.screen)
    subject = (f"{captured.area} of {screen}" if is_part else screen) + captured.note
    return await asyncio.to_thread(fit, captured.data, encoding, subject, enlarge=is_part)


async def take_view(
    game: Game, encoding: Encoding, pos: list[float], ang: list[float], fov: float, hide_menu: bool
) -> Picture:
    """The world from another camera. The player's own view stays as it is."""
    args = {"format": encoding.format, "w": encoding.w, "h": encoding.h}
    camera = {"pos": pos, "ang": ang, "fov": fov}
    captured = await _capture(game, "screenshot_from", args | camera, hide_menu)
    subject = f"that view{captured.note}"
    return await asyncio.to_thread(fit, captured.data, encoding, subject, enlarge=False)


def fit(data: bytes, encoding: Encoding, subject: str, *, enlarge: bool) -> Picture:
    from PIL import Image

    try:
        source = Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        message = f"render.Capture gave no picture, so an addon may have replaced it: {error}"
        raise GameError("capture_failed", message) from error
    room = min(encoding.w / source.width, encoding.h / source.height)
    # Whole steps keep each pixel a sharp square.
    scale = room if room < 1 else min(int(room), MAX_ENLARGEMENT if enlarge else 1)
    kind = encoding.format
    while True:
        size = max(round(source.width * scale), 1), max(round(source.height * scale), 1)
        method = Image.Resampling.NEAREST if scale > 1 else Image.Resampling.LANCZOS
        encoded = io.BytesIO()
        source.resize(size, method).save(encoded, kind, quality=encoding.quality)
        if encoded.tell() <= MAX_BYTES:
            break
        if kind == "jpeg":
            scale *= 0.75
        kind = "jpeg"
    caption = f"{size[0]}x{size[1]} {kind.upper()} of {subject}."
    if kind != encoding.format:
        caption += " A PNG would be too large."
    if source.getbbox() is None:
        caption += " It is all black."
    return Picture(encoded.getvalue(), f"image/{kind}", caption)
