"""Taking messages in, live or from history, with a cursor for each channel."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import discord

from bridges.discord import inbound
from bridges.discord.client import Client
from bridges.discord.errors import LOCKED, calling
from bridges.discord.lanes import Lanes
from bridges.discord.places import Address, Channel, open_thread, place_of, thread_name
from core.clock import Clock
from core.ports.bridge import BadRequest, Gone, Inbox, Place, Reach, Said

log = logging.getLogger(__name__)

# Outside a live conversation, an older request is stale: whoever made it has moved on.
_STALE_SECONDS = 24 * 3600
_READERS = 4
_FIRST_RUN = "first-run"
_MENTION_ME = (
    "I could not read that: Discord shows me only the messages that mention me. Write "
    "`@{name} stop checking`, for example, or use `/checkin`."
)

Tell = Callable[[Place, str, str], None]  # a place, Markdown, and a key for the post


class Intake:
    def __init__(
        self, client: Client, inbox: Inbox, lanes: Lanes, tell: Tell, clock: Clock
    ) -> None:
        self._client = client
        self._inbox = inbox
        self._lanes = lanes
        self._tell = tell
        self._clock = clock
        self._readers = asyncio.Semaphore(_READERS)
        self._read_up_to: dict[int, int] = {}

    def hear(self, message: discord.Message) -> None:
        self._lanes.add(message.channel.id, partial(self._take_live, message))

    async def catch_up(self) -> list[asyncio.Task[None]]:
        """Queue a read of every channel that may hold something new, live conversations first."""
        visible = {
            channel.id: channel.last_message_id or 0
            for guild in self._client.guilds
            for channel in _readable(guild)
        }
        # What was written before Checkback first connected was not written to it.
        first_run = await self._inbox.recall(_FIRST_RUN)
        if first_run is None:
            first_run = str(max(visible.values(), default=0))
            await self._inbox.remember(_FIRST_RUN, first_run)
        stale = datetime.fromtimestamp(self._clock.now() - _STALE_SECONDS, UTC)
        fresh = max(int(first_run), discord.utils.time_snowflake(stale))

        live = [Address.parse(place.address).channel for place in await self._inbox.places()]
        floors = dict.fromkeys(live, int(first_run))
        floors |= {id: fresh for id, last in visible.items() if last > fresh and id not in floors}
        return [self._lanes.add(id, partial(self._read, id, at)) for id, at in floors.items()]

    async def _read(self, id: int, floor: int) -> None:
        try:
            channel = await self._channel(id)
        except Gone as why:
            await self._inbox.closed(why, address=str(id))
            return
        after = max(await self._cursor(channel), floor)
        last = getattr(channel, "last_message_id", None)
        if isinstance(channel, discord.Thread) and channel.locked:
            await self._inbox.closed(Gone(LOCKED), address=str(id))
        elif isinstance(channel, discord.abc.Messageable) and (last is None or last > after):
            # Without the right to read history there is nothing to catch up on.
            with suppress(Gone):
                while page := await self._page(channel, after):
                    for message in page:
                        await self._take_and_mark(message, channel)
                        after = self._read_up_to[id] = message.id

    async def _page(self, channel: discord.abc.Messageable, after: int) -> list[discord.Message]:
        async with self._readers, calling():
            return [message async for message in channel.history(after=discord.Object(after))]

    async def _take_live(self, message: discord.Message) -> None:
        if message.id > self._read_up_to.get(message.channel.id, 0):
            channel: Channel | discord.PartialMessageable = message.channel
            with suppress(Gone):
                if isinstance(channel, discord.PartialMessageable):  # not in the SDK's cache
                    channel = await self._channel(channel.id)
                await self._take_and_mark(message, channel)

    async def _take_and_mark(self, message: discord.Message, channel: Channel) -> None:
        if inbound.by_a_person(message):
            cursor = await self._cursor(channel)
            await self._take(message, channel)
            await self._inbox.remember(f"after:{channel.id}", str(max(cursor, message.id)))

    async def _take(self, message: discord.Message, channel: Channel) -> None:
        said = inbound.said(message, place_of(channel), self._client.me.id)
        # A stranger's direct message goes on, to be answered with a pairing code.
        if not said.place.direct and not await self._inbox.admits(said.sender.id):
            return
        if not (said.text or said.uploads or said.reach is Reach.ADDRESSED):
            await self._explain_silence(said)
            return
        if said.reach is Reach.ADDRESSED and isinstance(channel, discord.TextChannel):
            said = replace(said, place=await self._place_for_request(message, said))
        if answer := await self._inbox.receive(said):
            self._tell(said.place, answer, said.key)

    async def _place_for_request(self, message: discord.Message, said: Said) -> Place:
        if quoted := inbound.replied_to(message, self._client.me.id):
            # It goes on where the bot was speaking.
            has_thread = quoted.flags.has_thread
            return replace(said.place, address=str(quoted.id)) if has_thread else said.place
        name = thread_name(said.text)
        if message.flags.has_thread:  # opened just before a crash, or by hand since
            return Place(str(message.id), said.place.channel, title=name)
        try:
            async with calling():
                return await open_thread(self._client, message.channel.id, message.id, name)
        except (Gone, BadRequest) as why:
            log.warning("Answering in %s itself, with no thread: %s", said.place.title, why)
            return said.place

    async def _explain_silence(self, said: Said) -> None:
        """Say once in a conversation why a bare "stop checking" did nothing."""
        key = f"explained:{said.place.address}"
        if self._client.intents.message_content or await self._inbox.recall(key):
            return
        if any(place.address == said.place.address for place in await self._inbox.places()):
            self._tell(said.place, _MENTION_ME.format(name=self._client.me.name), key)
            await self._inbox.remember(key, said.key)

    async def _channel(self, id: int) -> Channel:
        async with calling():
            return self._client.get_channel(id) or await self._client.fetch_channel(id)

    async def _cursor(self, channel: Channel) -> int:
        """The last message taken in there."""
        cursor = await self._inbox.recall(f"after:{channel.id}")
        if cursor is None and isinstance(channel, discord.Thread):
            # The mention that opened a new thread comes before all that is said in it.
            await self._lanes.drained(channel.parent_id)
        return int(cursor or 0)


def _readable(
    guild: discord.Guild,
) -> list[discord.TextChannel | discord.VoiceChannel | discord.Thread]:
    """Discord lists hidden channels too, and refused calls count towards a ban."""
    channels: list[discord.TextChannel | discord.VoiceChannel] = [
        *guild.text_channels,
        *guild.voice_channels,
    ]
    return [
        *(c for c in channels if c.permissions_for(guild.me).read_message_history),
        *guild.threads,
    ]
