"""Socket Mode.

The SDK's client is not used: it notices a cut socket only at its next ping, retries a refused
token for ever in silence, and gives no sign of having reconnected, which catching up needs.
"""

import asyncio
import json
from contextlib import aclosing
from http import HTTPStatus
from typing import NoReturn

import aiohttp
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_sdk.socket_mode.request import SocketModeRequest

from bridges.slack.client import Client
from bridges.slack.errors import translated
from bridges.slack.intake import Intake
from bridges.tasks import Tasks
from core.clock import Clock
from core.ports.bridge import Inbox, RetryAfter

HEARTBEAT_SECONDS = 10.0  # a ping that is not answered in half of this ends the socket
_HELLO_SECONDS = 10.0
_RECONNECT_SECONDS = 1.0  # the least time from opening one socket to opening the next


class Connection:
    def __init__(
        self, client: Client, app: AsyncApp, intake: Intake, inbox: Inbox, clock: Clock
    ) -> None:
        self._client = client
        self._app = app
        self._intake = intake
        self._inbox = inbox
        self._clock = clock
        self._tasks = Tasks()

    async def listen(self) -> NoReturn:
        """Replace each socket as it ends. Raises when no new one can be opened."""
        async with aclosing(self._tasks):
            while True:
                began = self._clock.steady()
                places = await self._intake.mark_unread()
                socket, ending = await self._open(), asyncio.Event()
                self._tasks.start(self._read(socket, ending))
                await self._intake.catch_up(places)
                self._inbox.ready("Socket Mode")
                await ending.wait()
                if socket.closed:
                    self._inbox.trouble("the connection to Slack was lost")
                await self._clock.sleep(began + _RECONNECT_SECONDS - self._clock.steady())

    async def _open(self) -> aiohttp.ClientWebSocketResponse:
        url = await self._client.socket_url()
        with translated():
            socket = await self._client.session.ws_connect(
                url, heartbeat=HEARTBEAT_SECONDS, proxy=self._client.sdk.proxy
            )
            try:
                first = await socket.receive(_HELLO_SECONDS)
                greeting = first.json() if first.type is aiohttp.WSMsgType.TEXT else {}
                if greeting.get("type") != "hello":
                    reason = greeting.get("reason", "no greeting")
                    raise RetryAfter(f"Slack closed the socket ({reason}); is Socket Mode on?")
            except BaseException:
                await socket.close()
                raise
        return socket

    async def _read(self, socket: aiohttp.ClientWebSocketResponse, ending: asyncio.Event) -> None:
        try:
            async with socket:
                async for frame in socket:
                    message = json.loads(frame.data) if frame.type is aiohttp.WSMsgType.TEXT else {}
                    if message.get("type") == "disconnect":
                        # Reading goes on until the next socket is open, to leave no gap.
                        ending.set()
                    elif request := SocketModeRequest.from_dict(message):
                        self._tasks.start(self._dispatch(socket, request))
        finally:
            ending.set()

    async def _dispatch(
        self, socket: aiohttp.ClientWebSocketResponse, request: SocketModeRequest
    ) -> None:
        reply = await self._app.async_dispatch(
            AsyncBoltRequest(mode="socket_mode", body=request.payload)
        )
        if reply.status < HTTPStatus.INTERNAL_SERVER_ERROR and not socket.closed:
            await socket.send_json({"envelope_id": request.envelope_id})
