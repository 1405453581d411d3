"""A full sync of the wiki at TOOLGUN_WIKI_URL, through a proxy that delays and counts requests."""

import asyncio
import os
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from ours import TOOLGUN

LATENCY = 0.05
AT_A_TIME = 8


async def measure(home: Path) -> dict[str, float]:
    wiki, requests = urlsplit(os.environ["TOOLGUN_WIKI_URL"]), 0

    async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal requests
        with suppress(ConnectionError):
            while data := await reader.read(1 << 16):
                if data.startswith(b"GET /"):
                    requests += 1
                    await asyncio.sleep(LATENCY)
                writer.write(data)
        writer.close()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        replies, upstream = await asyncio.open_connection(wiki.hostname, wiki.port or 80)
        await asyncio.gather(carry(reader, upstream), carry(replies, writer))

    async with await asyncio.start_server(serve, "127.0.0.1") as proxy:
        url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}{wiki.path}"
        env = os.environ | {"TOOLGUN_HOME": str(home), "TOOLGUN_WIKI_URL": url}

        async def sync() -> tuple[float, int]:
            started, before = time.perf_counter(), requests
            command = await asyncio.create_subprocess_exec(*TOOLGUN, "wiki", "sync", env=env)
            if await command.wait():
                raise RuntimeError("toolgun wiki sync failed")
            return time.perf_counter() - started, requests - before

        (seconds, count), (_, again) = await sync(), await sync()
    floor = count * LATENCY / AT_A_TIME
    return {"seconds": seconds, "requests": count, "floor": floor, "requests_again": again}
