"""What the engine asks of the MCP servers that agents.toml names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol


@dataclass(frozen=True, slots=True)
class McpServer:
    """A server's entry as it was written, with each `${VARIABLE}` still unexpanded."""

    name: str
    transport: Literal["stdio", "http", "sse"]
    command: tuple[str, ...] = field(default=(), repr=False)  # with its arguments
    url: str = field(default="", repr=False)
    env: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    cwd: Path | None = None  # None is the agent's folder
    tools: tuple[str, ...] = ("*",)  # patterns of the tools that are offered
    allow: tuple[str, ...] = ()  # patterns of those that need no approval
    timeout: float = 300  # This is the limit for one call, in seconds.


@dataclass(frozen=True, slots=True)
class McpTool:
    name: str
    description: str
    schema: Mapping[str, Any]  # as the server gave it


@dataclass(frozen=True, slots=True)
class McpResult:
    text: str
    failed: bool = False
    images: tuple[bytes, ...] = ()


class ServerDown(Exception):
    """The server was not reached, so it has done nothing. The message is the cause."""


class McpClients(Protocol):
    """`folder` is the agent's. A server that is a program runs there, unless it has a `cwd`."""

    async def tools(self, server: McpServer, folder: Path) -> Sequence[McpTool]:
        """Starts or reaches the server if need be, and takes seconds at the most.

        Raises only `ServerDown`.
        """

    async def call(
        self, server: McpServer, folder: Path, tool: str, arguments: Mapping[str, Any]
    ) -> McpResult:
        """Makes the call at most once. Raises only `ServerDown`: other faults are results."""

    async def close(self, within: Path | None = None) -> None:
        """End every server, or those that run within this folder."""
