"""How the Slack stand-in reaches the bot: by Socket Mode, or by signed HTTP."""

import asyncio
import hmac
import json
import time
import uuid
from contextlib import suppress
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from tests.support.waiting import until

SIGNING_SECRET = "8f14e45fceea167a5a36dedd4bea2543"
ACK_SECONDS = 3


def signed(body, secret=SIGNING_SECRET, age=0):
    """The headers that vouch for a request's body."""
    stamp = str(int(time.time()) - age)
    digest = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), "sha256").hexdigest()
    return {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={digest}"}


class Sockets:
    def __init__(self):
        self.open = {}  # each socket's transport, oldest first
        self.opened = 0
        self.enabled = True  # the switch in the app's settings
        self._mute = set()
        self._acks = {}

    @property
    def reachable(self):
        return bool(self.open)

    async def serve(self, request):
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        if not self.enabled:
            await socket.send_json({"type": "disconnect", "reason": "link_disabled"})
            return socket
        await socket.send_json({"type": "hello"})
        self.open[socket] = request.transport
        self.opened += 1
        try:
            async for frame in socket:
                if frame.type is aiohttp.WSMsgType.PING and socket not in self._mute:
                    await socket.pong(frame.data)
                elif frame.type is aiohttp.WSMsgType.TEXT:
                    self._settle(frame.json()["envelope_id"], True)
        finally:
            self.open.pop(socket, None)
            for key in [key for key, (owner, _) in self._acks.items() if owner is socket]:
                self._settle(key, False)
        return socket

    async def send(self, kind, payload, timeout=ACK_SECONDS):
        """Whether the bot acknowledged it."""
        if not self.open:
            return False
        socket, key = list(self.open)[-1], uuid.uuid4().hex
        ack = asyncio.get_running_loop().create_future()
        self._acks[key] = socket, ack
        try:
            await socket.send_json({"type": kind, "envelope_id": key, "payload": payload})
            async with asyncio.timeout(timeout):
                return await ack
        except (TimeoutError, ConnectionError):
            return False
        finally:
            del self._acks[key]

    def drop(self):
        while self.open:
            self.open.popitem()[1].abort()

    def go_silent(self):
        """Leave the sockets open but dead, as a router that forgot them would."""
        self._mute.update(self.open)
        self.open.clear()

    async def refresh(self):
        """Announce the end of the socket, and close it once the bot has another."""
        (old,) = self.open
        await old.send_json({"type": "disconnect", "reason": "refresh_requested"})
        await until(lambda: len(self.open) == 2)
        await old.close()

    def _settle(self, key, acknowledged):
        _, ack = self._acks.get(key, (None, None))
        if ack and not ack.done():
            ack.set_result(acknowledged)


class Webhook:
    reachable = True

    def __init__(self):
        self.url = ""

    async def send(self, kind, payload, timeout=ACK_SECONDS):
        body, media_type = json.dumps(payload), "application/json"
        if kind != "events_api":
            body = urlencode(payload if kind == "slash_commands" else {"payload": body})
            media_type = "application/x-www-form-urlencoded"
        with suppress(aiohttp.ClientError, TimeoutError):
            async with asyncio.timeout(timeout):
                status, _ = await self.post(body, signed(body) | {"Content-Type": media_type})
            return status == 200
        return False

    async def post(self, body, headers):
        async with aiohttp.request("POST", self.url, data=body, headers=headers) as reply:
            return reply.status, await reply.text()

    def drop(self):
        """There is no connection to cut."""
