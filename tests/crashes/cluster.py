"""The nodes under test, and the one address at which platforms and programs reach them."""

import asyncio
import random
from contextlib import AsyncExitStack, closing, suppress

from yarl import URL

from tests.crashes.restarts import RestartableService
from tests.support.model import KEY


class Cluster:
    """Each node has a home of its own, so each is a host. They share the working folder."""

    def __init__(self, folder, size, model, trap, **settings):
        self.work = folder / "work"
        self.work.mkdir()
        self.nodes = [
            RestartableService(
                folder / f"node{number}",
                model,
                trap,
                CHECKBACK_WORKDIR=self.work,
                ANTHROPIC_API_KEY=f"{KEY}-{number}",  # so that the model can tell who calls
                **settings,
            )
            for number in range(1, size + 1)
        ]
        self._trap = trap
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        self.url = self.nodes[0].url
        if len(self.nodes) > 1:
            balancer = await asyncio.start_server(self._pass_on, "127.0.0.1", 0)
            self._stack.callback(balancer.close)
            self.url = f"http://127.0.0.1:{balancer.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def start(self, env):
        for node in self.nodes:
            node.env |= {"CHECKBACK_PUBLIC_URL": self.url, **env}
            await self._stack.enter_async_context(node)
        await asyncio.gather(*(node.start() for node in self.nodes))

    def caller(self, prompt):
        words = " ".join(prompt.headers.values()).split()
        return next(node for node in self.nodes if node.env["ANTHROPIC_API_KEY"] in words)

    def sender(self, platform):
        """The node that has the platform's outbox. None, if the last one to have it is dead."""
        last = self._trap.senders(platform)[-1:]
        return next((n for n in self.nodes if n.pid in last and not n.ended.done()), None)

    async def next_death(self):
        await asyncio.wait([node.ended for node in self.nodes], return_when=asyncio.FIRST_COMPLETED)
        return next(node for node in self.nodes if node.ended.done())

    async def _pass_on(self, from_client, to_client):
        """Give a connection to any node that takes it, as a load balancer does."""
        with closing(to_client):
            for node in random.sample(self.nodes, len(self.nodes)):
                try:
                    from_node, to_node = await asyncio.open_connection(
                        "127.0.0.1", URL(node.url).port
                    )
                except ConnectionError:
                    continue
                await asyncio.gather(_copy(from_client, to_node), _copy(from_node, to_client))
                return


async def _copy(reader, writer):
    with closing(writer), suppress(ConnectionError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
