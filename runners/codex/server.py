"""JSON-RPC with Codex's app server.

Its SDK's clients will not do: one accepts every command, and the other stops reading while an
approval waits.
"""

import itertools
import json
from collections import deque
from typing import Any

from runners.native.process import Cli, Json

_METHOD_NOT_FOUND = -32601


class Declined(Exception):
    """The server answered a request with an error."""


class AppServer:
    """For one task: whatever arrives while it waits for an answer is kept for `next`."""

    def __init__(self, cli: Cli) -> None:
        self._cli = cli
        self._ids = itertools.count()
        self._kept: deque[Json] = deque()

    async def initialize(self) -> None:
        client = {"name": "checkback", "title": "Checkback", "version": "1"}
        capabilities = {"experimentalApi": True}  # for dynamic tools
        await self.ask("initialize", {"clientInfo": client, "capabilities": capabilities})
        self._send(method="initialized")

    async def ask(self, method: str, params: Json) -> Any:
        request_id = next(self._ids)
        self._send(id=request_id, method=method, params=params)
        while True:
            message = await self._cli.receive()
            if "method" in message:
                self._kept.append(message)
            elif "error" in message:
                raise Declined(message["error"]["message"])
            else:
                return message["result"]

    async def next(self) -> Json:
        """The server's next notification or request."""
        return self._kept.popleft() if self._kept else await self._cli.receive()

    def answer(self, request: Json, result: Json) -> None:
        self._send(id=request["id"], result=result)

    def turn_down(self, request: Json) -> None:
        error = {"code": _METHOD_NOT_FOUND, "message": "Checkback does not offer this."}
        self._send(id=request["id"], error=error)

    async def finish(self) -> None:
        await self._cli.finish()

    def _send(self, **message: object) -> None:
        self._cli.send(json.dumps(message) + "\n")
