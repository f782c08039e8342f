"""Checkback on a PostgreSQL server of its own, which syncs every commit to the disk.

Run as a program, this is a further node. It lasts until a line comes in.
"""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from subprocess import PIPE

from benchmarks.speed.contestants import Deliver, checkback
from tests.support.postgres import Postgres, find_programs


@asynccontextmanager
async def enter(
    folder: Path, deliver: Deliver, nodes: int = 1
) -> AsyncIterator[checkback.Checkback]:
    async with AsyncExitStack() as stack:
        server = stack.enter_context(Postgres(find_programs(), durable=True))
        os.environ["CHECKBACK_DATABASE_URL"] = server.create()
        first = await stack.enter_async_context(checkback.enter(folder, deliver))
        for number in range(1, nodes):
            await stack.enter_async_context(_another_node(folder / f"node-{number}"))
        yield first


@asynccontextmanager
async def _another_node(home: Path) -> AsyncIterator[None]:
    """It shares the timers and the turns. The first node holds the outbox, and sees every post."""
    home.mkdir()
    node = await asyncio.create_subprocess_exec(
        sys.executable, "-I", "-m", __name__, home, stdin=PIPE, stdout=PIPE
    )
    try:
        if not (node.stdout and await node.stdout.readline()):
            raise RuntimeError("the node ended before it was ready")
        yield
    finally:
        await node.communicate(b"\n")


async def _serve(home: Path) -> None:
    async with checkback.enter(home, lambda text: None):
        print("running", flush=True)
        await asyncio.to_thread(sys.stdin.readline)


if __name__ == "__main__":
    asyncio.run(_serve(Path(sys.argv[1])))
