import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer


class Site:
    """A server on loopback to watch. Whatever is under /slow hangs until `answers` is set."""

    def __init__(self):
        self.status, self.body = 503, "{}"
        self.asked = []  # paths
        self.answers = asyncio.Event()

    async def answer(self, request):
        self.asked.append(request.path)
        if request.path.startswith("/slow"):
            await self.answers.wait()
        return web.Response(status=self.status, text=self.body)


@pytest.fixture
async def site():
    site = Site()
    async with RawTestServer(site.answer, host="127.0.0.1") as server:
        site.url = str(server.make_url("/"))
        yield site
        site.answers.set()
