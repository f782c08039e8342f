"""Every server that is in use. The SDK takes a second to import, so it loads in a thread."""

import asyncio
import importlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from core.clock import Clock
from core.ports.mcp import McpResult, McpServer, McpTool
from runners.mcp_client.link import TURN_WAITS, Link

MOST_COPIES = 8  # of one program, each in a worktree

_Key = tuple[McpServer, Path]


class McpClientPool:
    """A server stays up between turns, since a call may begin work that a later look asks about."""

    def __init__(self, clock: Clock, environment: Mapping[str, str]) -> None:
        """A server gets from `environment` only what its entry names."""
        self._clock, self._environment = clock, environment
        self._links: dict[_Key, Link] = {}  # the most recently used last

    async def start(self, server: McpServer, folder: Path) -> None:
        """Begin to connect, so that the first turn need not wait."""
        (await self._link(server, folder)).refresh()

    async def tools(
        self, server: McpServer, folder: Path, patience: float = TURN_WAITS
    ) -> Sequence[McpTool]:
        return await (await self._link(server, folder)).tools(patience)

    async def call(
        self, server: McpServer, folder: Path, tool: str, arguments: Mapping[str, Any]
    ) -> McpResult:
        return await (await self._link(server, folder)).call(tool, arguments)

    async def close(self, within: Path | None = None) -> None:
        await self._close([k for k in self._links if within is None or k[1].is_relative_to(within)])

    async def _link(self, server: McpServer, folder: Path) -> Link:
        if not self._links:
            await asyncio.to_thread(importlib.import_module, "runners.mcp_client.connection")
        from runners.mcp_client.connection import Connection

        key = (server, Path() if server.url else server.cwd or folder)
        if key not in self._links:
            idle = [k for k, link in self._links.items() if k[0] == server and not link.calls]
            await self._close(idle[: 1 - MOST_COPIES])
        new = Link(server, partial(Connection, *key, self._environment), self._clock)
        self._links[key] = self._links.pop(key, new)
        return self._links[key]

    async def _close(self, keys: Sequence[_Key]) -> None:
        await asyncio.gather(*(self._links.pop(key).close() for key in keys))
