"""Blocking work beside an event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def fulfil(future: Future[T], work: Callable[[], T]) -> None:
    """Give the future the work's outcome. The work is left undone if the future was cancelled."""
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)


async def in_background(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but the process's exit does not wait for the thread."""
    future: Future[T] = Future()
    threading.Thread(target=fulfil, args=(future, work), name="wiki", daemon=True).start()
    return await asyncio.wrap_future(future)
