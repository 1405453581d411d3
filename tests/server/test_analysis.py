import asyncio
import itertools
import threading
import time

import pytest

from tests.e2e.clients import PATIENCE, eventually
from toolgun.process.services import Services


async def test_requests_and_keystrokes_go_ahead_of_endless_background_work(tmp_path):
    async with Services(tmp_path) as services:
        analysis, slices = services.analysis, []
        endless = asyncio.create_task(
            analysis.run_steps(lambda _: itertools.count(), lambda steps: slices.append(len(steps)))
        )
        await eventually(lambda: slices)
        for text in ("a", "ab", "abc"):
            analysis.set_buffer("editor", tmp_path / "a.lua", text)
        assert await analysis.query(lambda workspace: workspace.text(tmp_path / "a.lua")) == "abc"
        assert not endless.done()
        endless.cancel()


async def test_a_request_cuts_into_a_step_that_pauses(tmp_path):
    order = []

    def one_long_step(workspace):
        order.append("begun")
        deadline = time.monotonic() + PATIENCE
        while "request" not in order and time.monotonic() < deadline:
            workspace.pause()
        yield "ended"

    def failing(_):
        raise KeyError("a bug")

    async with Services(tmp_path) as services:
        work = asyncio.create_task(services.analysis.run_steps(one_long_step, order.extend))
        await eventually(lambda: order)
        with pytest.raises(KeyError):
            await services.analysis.run(failing)
        await services.analysis.run(lambda _: order.append("request"))
        await work
    assert order == ["begun", "request", "ended"]


async def test_the_loop_gets_the_workspace_only_while_its_thread_is_idle(tmp_path):
    begun, release = threading.Event(), threading.Event()

    def blocking(_):
        begun.set()
        yield release.wait(PATIENCE)

    async with Services(tmp_path) as services:
        analysis = services.analysis
        workspace = await analysis.run(lambda it: it)
        work = asyncio.gather(*(analysis.run_steps(blocking, len) for _ in range(2)))
        await eventually(begun.is_set)
        assert analysis.at_rest() is None
        # A job that waits behind the first ends at once.
        work.cancel()
        with pytest.raises(asyncio.CancelledError):
            await work
        assert analysis.at_rest() is None
        release.set()
        await eventually(lambda: analysis.at_rest() is workspace)
