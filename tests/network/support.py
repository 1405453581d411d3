import asyncio
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.e2e.clients import PATIENCE, TOOLGUN, Agent
from toolgun.network.token import load_token


@dataclass
class Served:
    port: int
    token: str

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/mcp"

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}

    @asynccontextmanager
    async def agent(self, **options):
        async with (
            httpx2.AsyncClient(headers=self.headers, timeout=PATIENCE, trust_env=False) as http,
            Client(streamable_http_client(self.url, http_client=http), **options) as client,
        ):
            yield Agent(client)


@asynccontextmanager
async def serving(root, *options):
    process = await asyncio.create_subprocess_exec(
        *TOOLGUN, "serve", "--port", "0", *options, cwd=root, stdout=asyncio.subprocess.PIPE
    )
    try:
        printed = (await process.stdout.readuntil(b"stops.")).decode()
        assert load_token() not in printed
        yield Served(int(re.search(r":(\d+)/mcp", printed)[1]), load_token())
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
