"""Servers with a URL: the SDK's own, on loopback."""

import asyncio
import socket
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import uvicorn
from mcp.server import MCPServer
from starlette.responses import Response

from core.clock import Clock
from core.ports.mcp import McpServer, ServerDown
from runners.mcp_client.clients import McpClientPool
from tests.support.ports import own_port
from tests.support.waiting import until

TOKEN = "token-of-the-tracker"
HERE = Path()


@asynccontextmanager
async def serving(transport, port):
    tracker = MCPServer("tracker", log_level="CRITICAL")

    @tracker.tool()
    def ticket(number: int) -> str:
        return f"ticket {number} is open"

    inner = (
        tracker.sse_app(sse_path="/mcp") if transport == "sse" else tracker.streamable_http_app()
    )

    async def app(scope, receive, send):
        signed = (b"authorization", f"Bearer {TOKEN}".encode()) in scope.get("headers", [])
        answer = inner if signed or scope["type"] == "lifespan" else Response(status_code=401)
        await answer(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0))
    with socket.create_server(("127.0.0.1", port)) as listener:
        running = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started)
        try:
            yield
        finally:
            server.should_exit = True
            await running


@pytest.fixture
async def pool():
    pool = McpClientPool(Clock(), {"TRACKER_TOKEN": f"{TOKEN}\r", "OLD_TOKEN": "expired"})
    yield pool
    await pool.close()


def entry(transport, port, variable="TRACKER_TOKEN"):
    headers = (("Authorization", f"Bearer ${{{variable}}}"),)
    return McpServer("tracker", transport, url=f"http://127.0.0.1:{port}/mcp", headers=headers)


@pytest.mark.parametrize("transport", ["http", "sse"])
async def test_a_server_is_signed_in_to_and_found_again_after_its_restart(pool, transport):
    port = own_port()
    async with serving(transport, port):
        server = entry(transport, port)
        assert [tool.name for tool in await pool.tools(server, HERE, 60)] == ["ticket"]
        assert (await pool.call(server, HERE, "ticket", {"number": "x"})).failed
        with pytest.raises(ServerDown, match="401 Unauthorized"):
            await pool.tools(entry(transport, port, "OLD_TOKEN"), HERE, 60)
    async with serving(transport, port):
        assert (await pool.call(server, HERE, "ticket", {"number": 7})).text == "ticket 7 is open"
    with pytest.raises(ServerDown, match="connection attempts failed"):
        await pool.tools(server, HERE, 60)
