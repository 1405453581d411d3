"""An agent that runs one line, for an editor to watch."""

import asyncio
import sys

from tests.e2e.clients import agent


async def main(root):
    async with agent(root) as it:
        await it.call("lua_exec", realm="server", code="return Shop.Discount")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
