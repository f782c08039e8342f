"""Starting a server, or reaching it over HTTP, with no more than its entry names."""

import asyncio
import json
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from core.ports.mcp import McpServer, ServerDown
from runners.mcp_client.variables import expand
from runners.native.process import started
from runners.path_guard import locate

_INHERITED = (
    *("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"),
    *("LANG", "LC_ALL", "TMPDIR", "TZ", "LD_LIBRARY_PATH"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)
_TIME_TO_LEAVE = 1.0
_TIME_TO_CONNECT = 30.0
_LONGEST_SILENCE = 86400.0  # each call has a limit of its own


def describe_status(response: httpx2.Response) -> str:
    """The status in words. The URL is left out, since it may hold a secret."""
    return f"it answered HTTP {response.status_code} {response.reason_phrase}"


class Transport:
    def __init__(self, server: McpServer, folder: Path, environment: Mapping[str, str]) -> None:
        self._server, self._folder, self._environment = server, folder, environment
        self.refusal = ""  # the SDK does not pass on the status of an HTTP error

    def streams(self) -> AbstractAsyncContextManager[Any]:
        if self._server.transport == "stdio":
            return self._program()
        url = expand(self._server.url, self._environment)
        headers = {name: expand(value, self._environment) for name, value in self._server.headers}
        if self._server.transport == "sse":
            return sse_client(url, headers, _TIME_TO_CONNECT, _LONGEST_SILENCE)
        return self._http(url, headers)

    @asynccontextmanager
    async def _http(self, url: str, headers: Mapping[str, str]) -> AsyncIterator[Any]:
        timeout = httpx2.Timeout(_TIME_TO_CONNECT, read=_LONGEST_SILENCE)
        hooks = {"response": [self._note_refusal]}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=timeout, event_hooks=hooks) as http,
            streamable_http_client(url, http_client=http) as streams,
        ):
            yield streams

    async def _note_refusal(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.refusal = describe_status(response) if response.is_error else ""

    @asynccontextmanager
    async def _program(self) -> AsyncIterator[Any]:
        """The SDK's own transport would leave the server running if the service were killed."""
        ours = self._environment
        environment = {name: ours[name] for name in _INHERITED if name in ours}
        environment |= {name: expand(value, ours) for name, value in self._server.env}
        program, *arguments = (expand(word, ours) for word in self._server.command)
        wanted = str(locate(program, self._folder)) if "/" in program else program
        if (found := shutil.which(wanted, path=environment.get("PATH"))) is None:
            raise ServerDown(f"there is no program {program!r}")
        from_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, to_server = anyio.create_memory_object_stream[SessionMessage]()

        async def read() -> None:
            while True:
                with suppress(ValueError):  # The server may print log lines that are not messages.
                    # A text that JavaScript has shortened can end in half of an emoji.
                    line = json.dumps(await cli.receive(), ensure_ascii=False)
                    message = types.jsonrpc_message_adapter.validate_json(
                        line.encode(errors="replace")
                    )
                    await from_server.send(SessionMessage(message))

        async def write() -> None:
            async for sent in to_server:
                cli.send(sent.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n")

        async with started("it", [found, *arguments], self._folder, environment) as cli:
            try:
                async with from_server, to_server, anyio.create_task_group() as pipes:
                    pipes.start_soon(read)
                    pipes.start_soon(write)
                    try:
                        yield incoming, outgoing
                    finally:
                        pipes.cancel_scope.cancel()
            finally:
                with suppress(TimeoutError):  # a container ends only at the end of its input
                    await asyncio.wait_for(cli.finish(), _TIME_TO_LEAVE)
