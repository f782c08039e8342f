"""The event log as a WebSocket and as Server-Sent Events.

Each client reads the stored log from its own cursor, a page at a time, so a slow one costs one page
of memory and holds up nobody.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from socket import SO_SNDBUF, SOL_SOCKET
from typing import Any

from aiohttp import web

from bridges.web.access import DEVICE
from bridges.web.errors import Rejected
from bridges.web.routing import to_json
from bridges.web.site import SITE
from core.api import events
from core.api.events import Batch
from core.api.forms import Form, Name, Serial
from core.api.operations import StorageError
from core.api.responses import EventView
from core.errors import NotAllowed, Refused
from core.tasks import until_first

HEARTBEAT = 15.0
SEND_TIMEOUT = 60.0  # how long a client may leave what was sent to it unread
SIGNED_OUT = 4401
# By default the kernel buffers megabytes, and a slow reader then looks as if it had stopped.
_SEND_BUFFER = 2**16

CLOSING = web.AppKey("closing", asyncio.Event)


class Following(Form):
    after: Serial | None = None
    conversation_id: Name | None = None


async def socket(request: web.Request, asked: Following) -> web.StreamResponse:
    """Follow events on a WebSocket."""
    ws = web.WebSocketResponse(compress=False, max_msg_size=4096, timeout=1)
    if not ws.can_prepare(request):
        raise Rejected(426, "This route is a WebSocket. /api/events needs no upgrade.")
    start = await events.begin(request.app[SITE].ctx, asked.after)
    await ws.prepare(request)
    if asked.conversation_id:  # as `checkback run` and `checkback chat` follow theirs
        request.app[SITE].engine.scope.follow(asked.conversation_id)

    async def until_closed() -> None:
        async for _ in ws:
            pass

    feed = _Feed(request, asked, lambda event: ws.send_str(to_json(event)), ws.ping)
    signed_out = await feed.run(start, until_closed())
    await ws.close(code=SIGNED_OUT if signed_out else 1001, drain=False)
    return ws


async def server_sent(request: web.Request, asked: Following) -> web.StreamResponse:
    """Follow events as Server-Sent Events."""
    start = await events.begin(request.app[SITE].ctx, _resume_from(request, asked))
    headers = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
    response = web.StreamResponse(headers=headers)
    await response.prepare(request)

    async def write(frame: str) -> None:
        await response.write(f"{frame}\n\n".encode())

    feed = _Feed(
        request,
        asked,
        lambda event: write(f"id: {event.seq}\ndata: {to_json(event)}"),
        lambda: write("event: heartbeat\ndata: {}"),
    )
    with suppress(ConnectionError):
        # An id is sent at once, so that a stream that has had no event can still be resumed.
        await write("retry: 1000" if start.events else f"retry: 1000\nid: {start.cursor}")
        await feed.run(start)
    return response


def _resume_from(request: web.Request, asked: Following) -> int | None:
    """The header wins over the query, because a browser reconnects with its first URL."""
    last = request.headers.get("Last-Event-ID")
    if not last:
        return asked.after
    if not (last.isascii() and last.isdigit() and len(last) < 19):
        raise Refused("Last-Event-ID: it is not the seq of an event.")
    return int(last)


@dataclass(slots=True)
class _Feed:
    request: web.Request
    asked: Following
    send: Callable[[EventView], Awaitable[None]]
    beat: Callable[[], Awaitable[None]]
    sent: int = 0

    async def run(self, start: Batch, *also_until: Coroutine[Any, Any, None]) -> bool:
        """Send events until either side ends. Returns whether the device was signed out."""
        closing = self.request.app[CLOSING].wait()
        works = (self._follow(start), self._drop_if_stalled(), closing, *also_until)
        try:
            with suppress(ConnectionError, StorageError):  # the client resumes from its last seq
                await until_first(*works)
        except NotAllowed:
            return True
        return False

    async def _follow(self, batch: Batch) -> None:
        ctx, device_id = self.request.app[SITE].ctx, self.request[DEVICE]
        beat_at = ctx.clock.steady() + HEARTBEAT
        with ctx.db.signals.watching("events") as changed:
            changed.set()
            while True:
                for event in batch.events:
                    await self.send(event)
                    self.sent += 1
                if not batch.more:
                    await ctx.clock.wait(changed, beat_at - ctx.clock.steady())
                if ctx.clock.steady() >= beat_at:
                    beat_at = ctx.clock.steady() + HEARTBEAT
                    await self.beat()
                changed.clear()
                batch = await events.read(ctx, batch.cursor, self.asked.conversation_id, device_id)

    async def _drop_if_stalled(self) -> None:
        clock, transport = self.request.app[SITE].ctx.clock, self.request.transport
        if transport is None or transport.is_closing():
            return
        transport.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_SNDBUF, _SEND_BUFFER)
        while not transport.is_closing():
            sent, unread = self.sent, transport.get_write_buffer_size()
            await clock.sleep(SEND_TIMEOUT)
            if sent == self.sent and 0 < unread <= transport.get_write_buffer_size():
                transport.abort()
