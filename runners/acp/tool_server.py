"""An MCP server with the tools of one turn, on a socket that only the service's user can reach."""

import asyncio
import itertools
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any, NoReturn, cast

from acp.schema import McpServerStdio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from core.ports.runner import Tool
from core.tasks import until_first
from runners.attachments import Content

SERVER = "checkback"

_LONGEST_LINE = 1 << 26
_PROGRESS_EVERY = 15.0


@dataclass(frozen=True, slots=True)
class Answer:
    texts: Sequence[str]
    images: Sequence[Content]
    failed: bool


class ToolServer:
    def __init__(
        self,
        tools: Sequence[Tool],
        call: Callable[[str, dict[str, Any]], Coroutine[Any, Any, Answer]],
    ) -> None:
        self._tools, self._call = tools, call
        self._clients: list[asyncio.Task[None]] = []
        self.listed = asyncio.Event()  # the agent has asked which tools there are

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[McpServerStdio]:
        """Yield the MCP server entry for the agent. Leaving the block cancels open calls."""
        with TemporaryDirectory(prefix="checkback-") as folder:
            path = f"{folder}/tools"
            listener = await asyncio.start_unix_server(self._accept, path, limit=_LONGEST_LINE)
            try:
                arguments = ["-I", "-m", "runners.acp.relay", path]
                yield McpServerStdio(name=SERVER, command=sys.executable, args=arguments, env=[])
            finally:
                listener.close()
                for client in self._clients:
                    client.cancel()
                await asyncio.gather(*self._clients, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._clients.append(asyncio.create_task(self._serve(_Lines(reader, writer))))
        self._clients[-1].add_done_callback(lambda _: writer.close())

    async def _serve(self, lines: "_Lines") -> None:
        server = Server(SERVER, on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        async with stdio_server(cast(Any, lines), cast(Any, lines)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        self.listed.set()
        return types.ListToolsResult(
            tools=[
                types.Tool(name=t.name, description=t.description, input_schema=dict(t.schema))
                for t in self._tools
            ]
        )

    async def _call_tool(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        async def report_progress() -> NoReturn:
            """A client gives up on a silent call, and this one may wait for a person for hours."""
            counts = itertools.count(1)
            while True:
                await asyncio.sleep(_PROGRESS_EVERY)
                await context.session.report_progress(next(counts))

        answer = await until_first(self._call(call.name, call.arguments or {}), report_progress())
        content: list[types.ContentBlock] = [types.TextContent(text=text) for text in answer.texts]
        content += [
            types.ImageContent(data=i.base64, mime_type=i.media_type) for i in answer.images
        ]
        return types.CallToolResult(content=content, is_error=answer.failed)


@dataclass(frozen=True, slots=True)
class _Lines:
    """A connection, as the two text files that the SDK's stdio transport takes."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def __aiter__(self) -> AsyncIterator[str]:
        with suppress(ConnectionError):
            async for line in self.reader:
                yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self.writer.write(text.encode())

    async def flush(self) -> None:
        with suppress(ConnectionError):
            await self.writer.drain()
