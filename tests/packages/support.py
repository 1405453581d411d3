"""A game and a workspace's services in the test's own process, with MCP clients of them."""

from contextlib import asynccontextmanager

import mcp_types
from mcp import Client

from tests.e2e.clients import Agent
from toolgun.process.mcp_adapter import create_server
from toolgun.tools.catalog import Catalog
from toolgun.tools.declare import Connection


@asynccontextmanager
async def connect(services, *, read_only=False, **options):
    connection = Connection(kind="agent", read_only=read_only)
    async with Client(create_server(Catalog.load(), services, connection), **options) as client:
        yield Agent(client)


class User:
    """Answers each elicitation with one action."""

    def __init__(self, action):
        self.action = action
        self.asked = []

    async def __call__(self, context, params):
        self.asked.append(params.message)
        return mcp_types.ElicitResult(action=self.action)
