"""Posting to Discord once, and the rest of what the engine asks of a bridge."""

import asyncio
import hashlib
import logging
import re
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from http import HTTPStatus

import aiohttp
import discord
from aiohttp import web

from bridges.discord.client import Client
from bridges.discord.connection import MENTIONS_ONLY, Connection
from bridges.discord.errors import Code, calling, from_reply, ignoring, rate_limited
from bridges.discord.places import Address, open_thread, place_of, thread_name
from bridges.discord.render import Part, render, thread_starter
from bridges.discord.settings import DiscordSettings
from core.clock import Clock
from core.seams.bridge import (
    BadRequest,
    DeliveryError,
    Gone,
    Inbox,
    OutcomeUnknown,
    Place,
    Post,
    RetryAfter,
    Sent,
    Window,
)

log = logging.getLogger(__name__)

# Discord remembers a nonce for "a few minutes". Past this, history is asked as well.
_NONCE_SECONDS = 60
_NONCE_LENGTH = 25
_CLOCK_SKEW_SECONDS = 5
_NO_MESSAGE = 0
# Each thread has a limit of its own, which is not published: the SDK follows the reply headers.
# This is the overall 50 a second, less some room for typing and for reading history.
_WINDOWS = (Window(40, 1, per_channel=False),)
_TARGET = re.compile(r"(?:<[#@]!?|https://[\w.]*discord\.com/channels/[@\w]+/)?([0-9]{1,20})>?")


class DiscordBridge:
    def __init__(self, settings: DiscordSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._client: Client | None = None
        self._signing_in = asyncio.Lock()
        self._hint = ""
        self._recent: deque[tuple[int, str]] = deque(maxlen=1000)  # message ids and their keys

    @property
    def address_hint(self) -> str:
        return self._hint

    def windows(self, place: Place) -> Sequence[Window]:
        return _WINDOWS

    async def listen(self, inbox: Inbox) -> None:
        connection = Connection(
            self._settings, self._clock, inbox, self._tell, message_content=True
        )
        self._hint = ""
        try:
            await connection.listen()
        except discord.PrivilegedIntentsRequired:
            log.warning("On Discord %s. `checkback doctor` says how to change that.", MENTIONS_ONLY)
        self._hint = f"@{connection.me.name}"
        await Connection(
            self._settings, self._clock, inbox, self._tell, message_content=False
        ).listen()

    def render(self, post: Post) -> Sequence[Part]:
        return render(post)

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        address = Address.parse(place.address)
        async with self._calling() as client:
            channel = address.channel
            if address.command:
                channel = await self._open_for_command(client, channel, address.command, place)
            message = await self._post_once(client, channel, part, key, unsure_since)
        return Sent(f"{channel}/{message}", str(channel) if address.command else None)

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        await self._change(
            ref,
            lambda message: message.edit(
                content=part.content, view=_view(part), allowed_mentions=_allowed(part)
            ),
        )

    async def delete(self, place: Place, ref: str) -> None:
        await self._change(ref, lambda message: message.delete())

    async def show_working(self, place: Place) -> None:
        async with self._calling() as client:
            await client.get_partial_messageable(Address.parse(place.address).channel).typing()

    async def locate(self, target: str) -> Place:
        match = _TARGET.fullmatch(target.strip())
        if not match:
            raise BadRequest(f"{target!r} is not the id of a Discord channel, thread or person")
        id = int(match[1])
        try:
            async with self._calling() as client:
                with ignoring(Code.UNKNOWN_CHANNEL):
                    channel = await client.fetch_channel(id)
                    if not isinstance(channel, discord.abc.Messageable):
                        raise BadRequest("it takes no messages; name a post or channel inside it")
                    return place_of(channel)
                return place_of(await client.create_dm(discord.Object(id)))
        except (Gone, BadRequest) as why:
            raise BadRequest(f"the bot cannot write to {id} on Discord: {why}") from None

    async def webhook(self, request: web.Request) -> web.StreamResponse:
        raise web.HTTPNotFound  # everything arrives through the gateway

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    @asynccontextmanager
    async def _calling(self) -> AsyncIterator[Client]:
        """A client for REST alone, which works while another node holds the gateway."""
        async with self._signing_in:
            client = self._client = self._client or await self._sign_in()
        async with calling():
            yield client

    async def _sign_in(self) -> Client:
        trace = aiohttp.TraceConfig()
        trace.on_request_end.append(_forestall_retry)
        async with AsyncExitStack() as on_failure:
            client = await on_failure.enter_async_context(Client(self._settings, trace=trace))
            try:
                await client.sign_in()
            except OutcomeUnknown as why:
                raise RetryAfter(str(why)) from None  # nothing has been posted yet
            on_failure.pop_all()
        return client

    async def _post_once(
        self, client: Client, channel: int, part: Part, key: str, unsure_since: float | None
    ) -> int:
        chat = client.get_partial_messageable(channel)
        if unsure_since is not None and abs(self._clock.now() - unsure_since) > _NONCE_SECONDS:
            found = await self._find(client, chat, part, key, unsure_since)
            if found:
                return found
        # Discord matches a nonce by author alone, so the channel is part of it.
        nonce = hashlib.sha256(f"{channel}/{key}".encode()).hexdigest()[:_NONCE_LENGTH]
        with ignoring(Code.UNKNOWN_MESSAGE):
            message = await chat.send(
                part.content,
                nonce=nonce,
                view=_view(part),
                allowed_mentions=_allowed(part),
                silent=not part.pings,
                suppress_embeds=True,
            )
            self._recent.append((message.id, key))
            return message.id
        return _NO_MESSAGE  # an earlier try arrived, and somebody has deleted it

    async def _find(
        self, client: Client, chat: discord.PartialMessageable, part: Part, key: str, since: float
    ) -> int | None:
        """History shows no nonces, so a post is known by its author, time, text and buttons."""
        others = {id for id, its_key in self._recent if its_key != key}
        wanted = client.me.id, part.content.strip(), [button.action for button in part.buttons]
        after = datetime.fromtimestamp(since - _CLOCK_SKEW_SECONDS, UTC)
        with ignoring(Code.MISSING_ACCESS, Code.MISSING_PERMISSIONS):
            async for message in chat.history(after=after, limit=None):
                shown = message.author.id, message.content, _actions(message)
                if shown == wanted and message.id not in others:
                    self._recent.append((message.id, key))
                    return message.id
        return None

    async def _open_for_command(
        self, client: Client, channel: int, command: int, place: Place
    ) -> int:
        """A command leaves no message to hang a thread on, so the bot posts one, once."""
        name = thread_name(place.title)
        asked_at = discord.utils.snowflake_time(command).timestamp()
        starter = await self._post_once(
            client, channel, thread_starter(name, asked_at), str(command), asked_at
        )
        await open_thread(client, channel, starter, name)
        return starter

    async def _change(
        self, ref: str, change: Callable[[discord.PartialMessage], Awaitable[object]]
    ) -> None:
        channel, id = map(int, ref.split("/"))
        async with self._calling() as client:
            message = client.get_partial_messageable(channel).get_partial_message(id)
            with ignoring(Code.UNKNOWN_MESSAGE):
                with ignoring(Code.THREAD_ARCHIVED):
                    await change(message)
                    return
                # Only a new post reopens a thread by itself.
                await client.http.edit_channel(channel, archived=False)
                await change(message)

    async def _tell(self, place: Place, text: str, key: str) -> None:
        """Answer a message at once. Only the answer to an interaction can be private."""
        try:
            for number, part in enumerate(render(Post(text))):
                await self.send(place, part, f"answer/{key}/{number}", None)
        except DeliveryError as why:
            log.warning("A message on Discord got no answer: %s", why)


async def _forestall_retry(
    session: aiohttp.ClientSession, context: object, call: aiohttp.TraceRequestEndParams
) -> None:
    """Raise before the SDK sees a reply that it would sleep on and retry: the outbox does that."""
    reply = call.response
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
        reply.close()
        waits = [reply.headers.get(name) for name in ("Retry-After", "X-RateLimit-Reset-After")]
        raise rate_limited(max((float(wait) for wait in waits if wait), default=None))
    if reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        reply.close()
        raise from_reply(reply.status)


def _allowed(part: Part) -> discord.AllowedMentions:
    users = [discord.Object(id) for id in part.pings]
    return discord.AllowedMentions(everyone=False, roles=False, replied_user=False, users=users)


def _view(part: Part) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in part.buttons:
        view.add_item(discord.ui.Button(label=button.label, custom_id=button.action))
    view.stop()  # or the SDK would keep it for ever; presses are read from the interaction
    return view


def _actions(message: discord.Message) -> list[str | None]:
    rows = [row for row in message.components if isinstance(row, discord.ActionRow)]
    return [item.custom_id for row in rows for item in row.children]
