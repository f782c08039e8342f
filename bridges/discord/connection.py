"""The gateway: listening, staying connected, and catching up after each new session."""

import asyncio
import json
from collections.abc import Callable
from functools import partial

import discord

from bridges.discord import inbound, interactions
from bridges.discord.client import Client
from bridges.discord.errors import DELETED, LOCKED, REMOVED, calling
from bridges.discord.intake import Intake, Tell, Unstored
from bridges.discord.sessions import SessionBudget
from bridges.discord.settings import DiscordSettings
from bridges.manifests import read_manifest
from bridges.queues import ChannelQueues
from bridges.tasks import first_error_alone
from core.clock import Clock
from core.ports.bridge import Closed, Gone, Inbox, RetryAfter

MENTIONS_ONLY = (
    "the Message Content intent is off, so in servers the bot reads only messages that mention it"
)
# The SDK's pauses between tries grow to a quarter of an hour. Starting afresh is quicker.
_OFFLINE_SECONDS = 60
_IDENTIFY_SECONDS = 5  # Discord allows one new session in this time


class Connection(Client):
    """One call of `listen`. discord.py calls the `on_` methods, each in a task of its own."""

    def __init__(
        self,
        settings: DiscordSettings,
        clock: Clock,
        inbox: Inbox,
        tell: Tell,
        unstored: Unstored,
        *,
        message_content: bool,
    ) -> None:
        super().__init__(settings, message_content=message_content)
        self._clock = clock
        self._sessions = SessionBudget(clock, inbox)
        self._inbox = inbox
        self._tasks = asyncio.TaskGroup()
        self._queues = ChannelQueues(self._tasks, clock)
        self._intake = Intake(self, inbox, self._queues, tell, clock, unstored)
        # Messages, edits and requests to catch up (None) share one queue. Otherwise a live message
        # could move a channel's cursor past older messages that have not been read from history.
        self._arrivals: asyncio.Queue[Callable[[], None] | None] = asyncio.Queue()
        self._servers_known = asyncio.Event()
        self._online = asyncio.Event()
        self._dropped = asyncio.Event()
        self._catching_up = 0

    async def listen(self) -> None:
        """Raises `PrivilegedIntentsRequired` if Discord withholds the message content."""
        if pause := await self._sessions.pause():  # waited out here, where no socket is open yet
            self._inbox.trouble("Discord counts new sessions; pausing to stay within its limit")
            await self._clock.sleep(pause)
        async with self:
            await self.sign_in()
            await self._register_commands()
            with first_error_alone():
                async with self._tasks:
                    self._tasks.create_task(self._sort_arrivals())
                    self._tasks.create_task(self._give_up_when_offline())
                    await self.stay_connected()

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if not initial:
            await self._clock.sleep(_IDENTIFY_SECONDS)
        await self._sessions.spend()

    async def on_connect(self) -> None:
        """A new session, which replays nothing."""
        self._online.set()
        self._servers_known.clear()
        self._queue_catching_up()

    async def on_ready(self) -> None:
        self._servers_known.set()

    async def on_guild_available(self, guild: discord.Guild) -> None:
        if self._servers_known.is_set():
            self._queue_catching_up()

    async def on_resumed(self) -> None:
        self._online.set()
        self._report_ready()

    async def on_disconnect(self) -> None:
        self._online.clear()
        self._dropped.set()
        self._inbox.trouble("the connection to Discord dropped; reconnecting")

    async def on_message(self, message: discord.Message) -> None:
        self._intake.expect(message)
        self._arrivals.put_nowait(partial(self._intake.hear, message))

    async def on_raw_message_edit(self, update: discord.RawMessageUpdateEvent) -> None:
        self._arrivals.put_nowait(partial(self._intake.hear_edit, update.message))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        if event := inbound.joined(guild):
            self._queues.add(guild.id, partial(self._inbox.joined, event))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        self._tasks.create_task(interactions.answer(interaction, self._inbox, self._clock))

    async def on_raw_thread_update(self, update: discord.RawThreadUpdateEvent) -> None:
        if update.data["thread_metadata"].get("locked"):
            self._close_thread(update.thread_id, Closed(LOCKED))

    async def on_raw_thread_delete(self, deletion: discord.RawThreadDeleteEvent) -> None:
        self._close_thread(deletion.thread_id, Gone(DELETED))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self._close_channel(channel.id, Gone(DELETED))

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        for channel in guild.channels:
            self._close_channel(channel.id, Closed(REMOVED))

    def _close_thread(self, id: int, cause: Closed) -> None:
        self._queues.add(id, partial(self._inbox.closed, cause, address=str(id)))

    def _close_channel(self, id: int, cause: Closed) -> None:
        self._queues.add(id, partial(self._inbox.closed, cause, channel=str(id)))

    async def _register_commands(self) -> None:
        # One at a time: overwriting the list would delete any other command of the application.
        assert self.application_id
        async with calling():
            for command in json.loads(read_manifest("discord.json"))["commands"]:
                await self.http.upsert_global_command(self.application_id, command)

    def _queue_catching_up(self) -> None:
        self._catching_up += 1
        self._arrivals.put_nowait(None)

    async def _sort_arrivals(self) -> None:
        while True:
            if hear := await self._arrivals.get():
                hear()
            else:
                await self._servers_known.wait()
                # This runs in a queue under the bot's id, so a failure is retried with no new
                # session.
                await self._queues.add(self.me.id, self._start_catching_up)

    async def _start_catching_up(self) -> None:
        self._tasks.create_task(self._finish_catching_up(await self._intake.catch_up()))

    async def _finish_catching_up(self, reads: list[asyncio.Task[None]]) -> None:
        await asyncio.gather(*reads)
        self._catching_up -= 1
        self._report_ready()

    def _report_ready(self) -> None:
        if self._online.is_set() and not self._catching_up:
            self._inbox.ready("" if self.intents.message_content else MENTIONS_ONLY)

    async def _give_up_when_offline(self) -> None:
        while True:
            await self._dropped.wait()
            self._dropped.clear()
            if not await self._clock.wait(self._online, _OFFLINE_SECONDS):
                raise RetryAfter("Discord's gateway cannot be reached")
