"""Waiting for a condition, since real sockets and processes take real time."""

import asyncio
import inspect


async def until(holds, within=30):
    """The first true value of `holds()`, which may be a coroutine function."""
    async with asyncio.timeout(within):
        while True:
            value = holds()
            if inspect.isawaitable(value):
                value = await value
            if value:
                return value
            await asyncio.sleep(0.01)
