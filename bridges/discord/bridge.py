"""The engine's `Bridge` for Discord."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import final

import discord
from aiohttp import web

from bridges.answers import Answers
from bridges.discord.client import Rest
from bridges.discord.connection import MENTIONS_ONLY, Connection
from bridges.discord.errors import Code, ignoring
from bridges.discord.history import read_history
from bridges.discord.intake import Unstored
from bridges.discord.locating import locate
from bridges.discord.places import Address
from bridges.discord.posting import Poster
from bridges.discord.render import Part, render
from bridges.discord.settings import DiscordSettings
from bridges.platform import ChatBridge
from core.clock import Clock
from core.ports.bridge import DeliveryError, Inbox, Place, Post, Quote, Sent, Window

log = logging.getLogger(__name__)

# Each thread has a limit of its own, which is not published: the SDK follows the reply headers.
# This is the overall 50 a second, less some room for typing and for reading history.
_WINDOWS = (Window(40, 1, per_channel=False),)


@final
class DiscordBridge(ChatBridge[Part]):
    def __init__(self, settings: DiscordSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._rest = Rest(settings)
        self._poster = Poster(self._rest, clock)
        self._answers = Answers(clock, keyed=True)
        self._unstored: Unstored = {}
        self._hint = ""

    @property
    def address_hint(self) -> str:
        return self._hint

    deletion_leaves_a_mark = False
    can_write_first = True

    def windows(self, place: Place) -> Sequence[Window]:
        return _WINDOWS

    async def listen(self, inbox: Inbox) -> None:
        try:
            await self._listen(inbox)
        except DeliveryError as error:
            inbox.trouble(str(error))
            raise

    async def _listen(self, inbox: Inbox) -> None:
        connect = partial(
            Connection, self._settings, self._clock, inbox, self._tell, self._unstored
        )
        connection = connect(message_content=True)
        self._hint = ""
        try:
            await connection.listen()
        except discord.PrivilegedIntentsRequired:
            log.warning("On Discord %s. `checkback doctor` says how to change that.", MENTIONS_ONLY)
        self._hint = f"@{connection.me.name}"
        await connect(message_content=False).listen()

    def render(self, post: Post) -> Sequence[Part]:
        return render(post)

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        return await self._poster.send(place, part, key, unsure_since)

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        await self._poster.edit(ref, part)

    async def delete(self, place: Place, ref: str) -> None:
        await self._poster.delete(ref)

    async def show_working(self, place: Place) -> None:
        async with self._rest.calling() as client:
            await client.get_partial_messageable(Address.parse(place.address).channel).typing()

    async def history(self, place: Place, after: float | None, most: int) -> Sequence[Quote] | None:
        async with self._rest.calling() as client:
            with ignoring(Code.MISSING_ACCESS, Code.MISSING_PERMISSIONS):
                return await read_history(client, place, after, most)
        return None

    async def locate(self, target: str) -> Place:
        return await locate(self._rest, target.strip())

    async def webhook(self, request: web.Request) -> web.StreamResponse:
        raise web.HTTPNotFound  # everything arrives through the gateway

    async def close(self) -> None:
        await self._answers.aclose()
        await self._rest.close()

    def _tell(self, place: Place, text: str, key: str) -> None:
        """Answer a message with a post. Only the answer to an interaction can be private."""
        self._answers.show(
            text, render, lambda n, part: partial(self.send, place, part, f"answer/{key}/{n}", None)
        )
