import json
import os
import socket

import pytest
from aiohttp import web
from aiohttp.abc import AbstractResolver
from aiohttp.test_utils import RawTestServer

from core.ports.probe import Probe
from runners.probes.prober import Probes
from tests.support.clock import FakeClock


class LoopbackResolver(AbstractResolver):
    """Knows the names under `site.test`, which are our own server, and asks nobody of the rest."""

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if not host.endswith("site.test"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        address = {"host": "127.0.0.1", "port": port, "family": socket.AF_INET}
        return [{"hostname": host, "proto": 0, "flags": 0, **address}]

    async def close(self):
        pass


class Site:
    def __init__(self):
        self.requests = []
        self.server = RawTestServer(self._handle, host="127.0.0.1")
        self.serve("")

    def url(self, host="127.0.0.1", path="/"):
        return f"http://{host}:{self.server.port}{path}"

    def serve(self, body, status=200, **options):
        async def respond(request):
            data = body if isinstance(body, str | bytes) else json.dumps(body)
            return web.Response(body=data, status=status, **options)

        self.respond = respond

    async def _handle(self, request):
        self.requests.append(request)
        return await self.respond(request)


@pytest.fixture
async def site():
    site = Site()
    async with site.server:
        yield site


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def make_probes(clock):
    made = []

    def make(environment=(), access=None, **options):
        environment = {"PATH": os.environ["PATH"], **dict(environment)}
        made.append(Probes(clock, environment, access, resolver=LoopbackResolver(), **options))
        return made[-1]

    yield make
    for probes in made:
        await probes.close()


@pytest.fixture
def probes(make_probes):
    return make_probes()


@pytest.fixture
def watch(probes, tmp_path):
    """Makes a function that looks once, carrying the memory through JSON as the engine does."""

    def start(kind, target, until="", operator=True, probes=probes):
        memory = {}

        async def look():
            nonlocal memory
            probe = Probe(kind, str(target), until)
            reading = await probes.look(probe, memory, operator=operator, workdir=tmp_path)
            memory = json.loads(json.dumps(reading.memory))
            return reading

        return look

    return start
