"""One connection to a server, through the MCP SDK."""

import asyncio
import base64
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from core.ports.mcp import McpResult, McpServer, McpTool, ServerDown
from runners.failures import one_line
from runners.mcp_client.transports import Transport, describe_status

_MOST_PAGES = 20


class Connection:
    """The SDK's client has to be entered and left by one task, so a task of its own holds it."""

    def __init__(self, server: McpServer, folder: Path, environment: Mapping[str, str]) -> None:
        self._transport = Transport(server, folder, environment)
        # A dead SSE connection shows only at the next request.
        self._ends_unnoticed = server.transport == "sse"
        self._client: Client | None = None
        self._cause = "it was closed"
        self._settled = asyncio.Event()
        self._holder = asyncio.create_task(self._hold())
        self._holder.add_done_callback(lambda _: self._settled.set())

    async def tools(self) -> list[McpTool]:
        client, cursor = await self._open_client(), None
        found: dict[str, McpTool] = {}
        try:
            for _ in range(_MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                for tool in page.tools:
                    found[tool.name] = McpTool(tool.name, tool.description or "", tool.input_schema)
                if not (cursor := page.next_cursor):
                    break
        except Exception as error:
            raise ServerDown(f"it did not list its tools: {self._explain(error)}") from None
        return list(found.values())

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> McpResult:
        if self._ends_unnoticed:
            await self.tools()
        client = await self._open_client()
        try:
            return _result(await client.call_tool(tool, dict(arguments)))
        except SessionNotFoundError:
            raise ServerDown("it has forgotten its session") from None
        except ConnectionClosedError:
            why = "The server went away during the call, which may or may not have taken effect."
            return McpResult(why, failed=True)
        except Exception as error:
            return McpResult(f"The call failed: {self._explain(error)}.", failed=True)

    async def close(self) -> None:
        if not self._holder.cancelling():
            self._holder.cancel()
        await asyncio.wait([self._holder])

    async def _open_client(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            await asyncio.wait([self._holder])  # The task sets `_cause` before it ends.
            raise ServerDown(self._cause)
        return self._client

    async def _hold(self) -> None:
        # The SDK would begin with `server/discover`, and many older servers exit at any request
        # that comes before `initialize`. A newer server refuses `initialize` in good order.
        for mode in ("legacy", "auto"):
            try:
                streams = self._transport.streams()
                client = Client(streams, mode=mode, cache=None, validate_tool_results=False)
                async with client:
                    try:
                        self._client = client
                        self._settled.set()
                        await asyncio.Future()
                    finally:
                        self._client = None
            except Exception as error:
                self._cause = self._explain(error)
                if self._settled.is_set() or type(_innermost(error)) is not MCPError:
                    return

    def _explain(self, error: Exception) -> str:
        cause = _innermost(error)
        if isinstance(cause, httpx2.HTTPStatusError):
            return describe_status(cause.response)
        return self._transport.refusal or one_line(cause) or type(cause).__name__


def _innermost(error: BaseException) -> BaseException:
    """The most telling error in a group. A closed connection is the least telling."""
    if isinstance(error, BaseExceptionGroup):
        causes = map(_innermost, error.exceptions)
        return min(causes, key=lambda cause: isinstance(cause, ConnectionClosedError))
    return error


def _result(result: types.CallToolResult) -> McpResult:
    texts, images = [], []
    for block in result.content:
        match block:
            case (
                types.TextContent(text=text)
                | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
            ):
                texts.append(text)
            case types.ResourceLink():
                texts.append(f"{block.name}: {block.uri}")
            case types.ImageContent():
                with suppress(ValueError):
                    images.append(base64.b64decode(block.data))
            case _:
                texts.append(f"(Binary content of the type {block.type} was left out.)")
    if not texts and result.structured_content is not None:
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return McpResult("\n".join(texts), bool(result.is_error), tuple(images))
