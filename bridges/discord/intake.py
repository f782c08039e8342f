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
from bridges.discord.places import Address, Channel, open_thread, place_of, thread_name
from bridges.queues import ChannelQueues
from core.clock import Clock
from core.ports.bridge import BadRequest, Closed, Edited, Inbox, Place, Reach, Said

log = logging.getLogger(__name__)

# Outside a live conversation, an older request is stale: whoever made it has moved on.
_STALE_SECONDS = 24 * 3600
_COMMENT_SECONDS = 5  # the app sends a forward first, and its comment straight after
_READERS = 4
_FIRST_RUN = "first-run"
_MENTION_ME = (
    "I could not read that: Discord shows me only the messages that mention me. Write "
    "`@{name} stop checking`, for example, or use `/checkin`."
)

Tell = Callable[[Place, str, str], None]  # a place, Markdown, and a key for the post
# The channel of each message that was heard and is not stored yet. It outlives a connection.
Unstored = dict[int, int]


class Intake:
    def __init__(
        self,
        client: Client,
        inbox: Inbox,
        queues: ChannelQueues,
        tell: Tell,
        clock: Clock,
        unstored: Unstored,
    ) -> None:
        self._client = client
        self._inbox = inbox
        self._queues = queues
        self._post_answer = tell
        self._clock = clock
        self._unstored = unstored
        self._readers = asyncio.Semaphore(_READERS)
        self._read_up_to: dict[int, int] = {}
        self._reads: dict[int, asyncio.Task[None]] = {}  # the latest of each channel
        self._taking: dict[tuple[int, int], asyncio.Task[None]] = {}  # by channel and message
        self._forwards: dict[int, Said] = {}  # by channel, while it is the last message there

    def expect(self, message: discord.Message) -> None:
        """Note an unstored message, so that a later connection can read it from history."""
        if inbound.by_a_person(message):
            self._unstored[message.id] = message.channel.id

    def hear(self, message: discord.Message) -> None:
        take = partial(self._take_live, message)
        self._taking[message.channel.id, message.id] = self._queues.add(message.channel.id, take)

    def hear_edit(self, message: discord.Message) -> None:
        # A link's preview also arrives as an update, but leaves no time of editing.
        if message.edited_at and inbound.by_a_person(message):
            self._queues.add(message.channel.id, partial(self._take_edit, message))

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
        for message, id in self._unstored.items():
            floors[id] = min(floors.get(id, message), message - 1)
        reads = {id: self._queues.add(id, partial(self._read, id, at)) for id, at in floors.items()}
        self._reads |= reads
        return list(reads.values())

    async def _read(self, id: int, floor: int) -> None:
        expected = [message for message, channel in self._unstored.items() if channel == id]
        try:
            await self._read_history(await self._channel(id), floor)
        except Closed as cause:
            await self._inbox.closed(cause, address=str(id))
        for message in expected:
            self._unstored.pop(message, None)

    async def _read_history(self, channel: Channel, floor: int) -> None:
        after = max(await self._cursor(channel), floor)
        last = getattr(channel, "last_message_id", None)
        if isinstance(channel, discord.abc.Messageable) and (last is None or last > after):
            # Without the right to read history there is nothing to catch up on.
            with suppress(Closed):
                while page := await self._page(channel, after):
                    for message in page:
                        await self._take_and_mark(message, channel)
                        after = self._read_up_to[channel.id] = message.id
        if isinstance(channel, discord.Thread) and channel.locked:
            raise Closed(LOCKED)

    async def _page(self, channel: discord.abc.Messageable, after: int) -> list[discord.Message]:
        async with self._readers, calling():
            return [message async for message in channel.history(after=discord.Object(after))]

    async def _take_live(self, message: discord.Message) -> None:
        if message.id > self._read_up_to.get(message.channel.id, 0):
            with suppress(Closed):
                await self._take_and_mark(message, await self._channel_of(message))
        self._unstored.pop(message.id, None)
        self._taking.pop((message.channel.id, message.id), None)

    async def _take_edit(self, message: discord.Message) -> None:
        if not await self._inbox.admits(str(message.author.id)):
            return
        with suppress(Closed):
            channel = await self._channel_of(message)
            said = inbound.said(message, place_of(channel), self._client.me.id)
            is_request = said.reach is Reach.ADDRESSED and isinstance(channel, discord.TextChannel)
            place = (self._known_place(message, said) if is_request else None) or said.place
            if said.text:
                await self._inbox.edited(Edited(said.key, place, said.sender, said.text))

    async def _take_and_mark(self, message: discord.Message, channel: Channel) -> None:
        if inbound.by_a_person(message):
            cursor = await self._cursor(channel)
            await self._take(message, channel)
            await self._inbox.remember(f"after:{channel.id}", str(max(cursor, message.id)))

    async def _take(self, message: discord.Message, channel: Channel) -> None:
        said = inbound.said(message, place_of(channel), self._client.me.id)
        if not said.place.direct and not await self._inbox.admits(said.sender.id):
            # A stranger gets no thread, and at most a word of why.
            if said.reach is not Reach.OVERHEARD and (answer := await self._inbox.receive(said)):
                self._post_answer(said.place, answer, said.key)
            return
        readable = said.text or said.uploads or said.is_piece or said.unreadable
        if not (readable or said.reach is Reach.ADDRESSED):
            await self._explain_silence(said)
            return
        if said.reach is Reach.ADDRESSED and isinstance(channel, discord.TextChannel):
            said = _with_forward(said, self._forwards.get(channel.id))
            place = self._known_place(message, said) or await self._new_thread(message, said)
            said = replace(said, place=place)
        if answer := await self._inbox.receive(said):
            self._post_answer(said.place, answer, said.key)
        self._forwards.pop(channel.id, None)
        if said.is_piece and said.reach is Reach.OVERHEARD:
            self._forwards[channel.id] = said

    def _known_place(self, message: discord.Message, said: Said) -> Place | None:
        """Where a request that was made in a channel belongs, unless it needs a new thread."""
        if quoted := inbound.answered_post(message, self._client.me.id):
            # It goes on where the bot was speaking.
            has_thread = quoted.flags.has_thread
            return replace(said.place, address=str(quoted.id)) if has_thread else said.place
        if message.flags.has_thread or message.thread:
            return Place(str(message.id), said.place.channel, title=thread_name(said.text))
        return None

    async def _new_thread(self, message: discord.Message, said: Said) -> Place:
        name = thread_name(said.text)
        try:
            async with calling():
                return await open_thread(self._client, message.channel.id, message.id, name)
        except (Closed, BadRequest) as why:
            log.warning("Answering in %s itself, with no thread: %s", said.place.title, why)
            return said.place

    async def _explain_silence(self, said: Said) -> None:
        """Say once in a conversation why a bare "stop checking" did nothing."""
        key = f"explained:{said.place.address}"
        if self._client.intents.message_content or await self._inbox.recall(key):
            return
        if any(place.address == said.place.address for place in await self._inbox.places()):
            self._post_answer(said.place, _MENTION_ME.format(name=self._client.me.name), key)
            await self._inbox.remember(key, said.key)

    async def _channel_of(self, message: discord.Message) -> Channel:
        if isinstance(message.channel, discord.PartialMessageable):  # not in the SDK's cache
            return await self._channel(message.channel.id)
        return message.channel

    async def _channel(self, id: int) -> Channel:
        async with calling():
            return self._client.get_channel(id) or await self._client.fetch_channel(id)

    async def _cursor(self, channel: Channel) -> int:
        """The last message taken in there."""
        cursor = await self._inbox.recall(f"after:{channel.id}")
        if cursor is None and isinstance(channel, discord.Thread):
            # The mention that opened a new thread comes before all that is said in it.
            parent = channel.parent_id
            opening = self._taking.get((parent, channel.id)), self._reads.get(parent)
            for task in filter(None, opening):
                await asyncio.wait([task])
        return int(cursor or 0)


def _with_forward(comment: Said, forward: Said | None) -> Said:
    """Join a forward to the comment on it.

    The comment opens a thread, and the forward would otherwise stay behind in the channel.
    """
    if forward is None or forward.sender != comment.sender:
        return comment
    if (comment.sent_at or 0) - (forward.sent_at or 0) > _COMMENT_SECONDS:
        return comment
    quotes, uploads = comment.quotes + forward.quotes, comment.uploads + forward.uploads
    return replace(comment, quotes=quotes, uploads=uploads)


def _readable(
    guild: discord.Guild,
) -> list[discord.TextChannel | discord.VoiceChannel | discord.Thread]:
    """The channels whose history the bot may read.

    Discord lists hidden channels too, and refused calls count towards a ban.
    """
    channels: list[discord.TextChannel | discord.VoiceChannel] = [
        *guild.text_channels,
        *guild.voice_channels,
    ]
    return [
        *(c for c in channels if c.permissions_for(guild.me).read_message_history),
        *guild.threads,
    ]
