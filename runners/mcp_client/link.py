"""Keeping one server within reach: reconnecting, and never holding up a turn for long."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from core.clock import Clock
from core.parsing.durations import say_duration
from core.ports.mcp import McpResult, McpServer, McpTool, ServerDown
from core.tasks import until_first

if TYPE_CHECKING:
    from runners.mcp_client.connection import Connection

log = logging.getLogger(__name__)

TURN_WAITS = 10.0
_TURN_WAITS_AGAIN = 2.0  # for one that was slow to fail the last time
TIME_TO_START = 120.0  # `npx` and `uvx` may have to download the server first


class Link:
    """One server's connection. Listing its tools also notices a dead server and restarts it."""

    def __init__(
        self, server: McpServer, connect: Callable[[], "Connection"], clock: Clock
    ) -> None:
        self._server, self._connect, self._clock = server, connect, clock
        self._connection: Connection | None = None
        self._listing: asyncio.Task[None] | None = None
        self._listed = asyncio.Event()
        self._wait_until: float | None = None  # set by the first turn that waits for a listing
        self._tools: Sequence[McpTool] | None = None
        self._cause = ""
        self._was_slow_to_fail = False
        self.calls = 0  # in flight

    def refresh(self) -> None:
        """List the tools again, unless a call is running.

        A busy server may not answer, and must not be restarted for that.
        """
        if not (self.calls and self._tools) and (self._listing is None or self._listing.done()):
            self._listed.clear()
            self._wait_until = None
            self._listing = asyncio.create_task(self._list())

    async def tools(self, patience: float) -> Sequence[McpTool]:
        """The server's tools. A slow server keeps its last list, and calls wait for it."""
        self.refresh()
        if self._wait_until is None:
            self._wait_until = self._clock.steady() + (
                _TURN_WAITS_AGAIN if self._was_slow_to_fail else patience
            )
        answered = await self._clock.wait(self._listed, self._wait_until - self._clock.steady())
        if self._tools is None:
            slow = f"it has not answered within {say_duration(patience)}"
            raise ServerDown(self._cause if answered or self._was_slow_to_fail else slow)
        return self._tools

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> McpResult:
        with suppress(ServerDown):  # The server never got the call, so repeating it is safe.
            return await self._call(tool, arguments)
        self._tools = None
        self.refresh()
        return await self._call(tool, arguments)

    async def close(self) -> None:
        if self._listing:
            self._listing.cancel()
            await asyncio.wait([self._listing])
        self._tools, self._cause = None, "it was closed"
        self._listed.set()
        await self._disconnect()

    async def _call(self, tool: str, arguments: Mapping[str, Any]) -> McpResult:
        async def give_up() -> McpResult:
            await self._clock.sleep(self._server.timeout)
            waited = say_duration(self._server.timeout)
            return McpResult(f"No answer came within {waited}. It may yet take effect.", True)

        if self._listing:
            await self._listed.wait()
        if self._connection is None:
            raise ServerDown(self._cause)
        self.calls += 1
        try:
            return await until_first(self._connection.call(tool, arguments), give_up())
        finally:
            self.calls -= 1

    async def _list(self) -> None:
        async def give_up() -> Sequence[McpTool]:
            await self._clock.sleep(TIME_TO_START)
            raise ServerDown(f"it has not answered within {say_duration(TIME_TO_START)}")

        began, cause = self._clock.steady(), ""
        try:
            self._tools = await until_first(self._ask_for_tools(), give_up())
        except ServerDown as down:
            self._tools, cause = None, str(down)
        self._was_slow_to_fail = bool(cause) and self._clock.steady() - began > TURN_WAITS
        if cause:
            await self._disconnect()
            if cause != self._cause:
                log.warning("The MCP server %s is down: %s.", self._server.name, cause)
        self._cause = cause
        self._listed.set()

    async def _ask_for_tools(self) -> Sequence[McpTool]:
        if self._connection:
            with suppress(ServerDown):
                return await self._connection.tools()
            await self._disconnect()
        self._connection = self._connect()
        return await self._connection.tools()

    async def _disconnect(self) -> None:
        if self._connection:
            await self._connection.close()
            self._connection = None
