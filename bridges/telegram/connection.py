"""Listening: by long polling, unless there is a webhook."""

import asyncio
import logging
from functools import partial
from itertools import takewhile
from typing import NoReturn

from telegram import User
from telegram.constants import PollingLimit

from bridges.queues import ChannelQueues, Work
from bridges.tasks import first_error_alone
from bridges.telegram.client import COMMANDS, Client, RawUpdate
from bridges.telegram.errors import UpdatesConflict, translated
from bridges.telegram.intake import Intake
from bridges.telegram.places import Address
from bridges.telegram.webhook import Webhook
from core.clock import Clock
from core.ports.bridge import DeliveryError, Inbox, RetryAfter

log = logging.getLogger(__name__)

POLL_SECONDS = 25
PRIVACY_MODE = "privacy mode is on, so in groups the bot hears only commands and replies to it"

# While an update is unconfirmed every poll returns at once, so this is the pause between them.
_BUSY_POLL_SECONDS = 0.5
# Two pollers take turns, so one good poll does not prove that the other has stopped.
_CONFLICT_SECONDS = 300


class Connection:
    def __init__(self, client: Client, intake: Intake, webhook: Webhook, clock: Clock) -> None:
        self.me: User | None = None
        self._client = client
        self._intake = intake
        self._webhook = webhook
        self._clock = clock
        self._conflict = ""
        self._conflict_until = 0.0

    async def listen(self, inbox: Inbox) -> None:
        try:
            with translated():
                me = self.me = self.me or await self._introduce()
                if self._webhook.url:
                    await self._webhook.listen(inbox, me, partial(self._note, me))
                else:
                    await self._poll(inbox, me)
        except DeliveryError as error:
            inbox.trouble(str(error))
            if isinstance(error, UpdatesConflict):
                self._conflict, self._conflict_until = (
                    str(error),
                    self._clock.steady() + _CONFLICT_SECONDS,
                )
            if isinstance(error, RetryAfter) and error.seconds:
                await self._clock.sleep(error.seconds)
            raise

    async def _introduce(self) -> User:
        me = await self._client.get_me()
        try:
            with translated():
                await self._client.set_my_commands(list(COMMANDS.items()))
        except DeliveryError as error:
            log.warning("The command menu could not be set: %s", error)
        return me

    async def _poll(self, inbox: Inbox, me: User) -> None:
        # Telegram refuses polls while a webhook is set. What is pending stays.
        await self._client.delete_webhook()
        with first_error_alone():
            async with asyncio.TaskGroup() as tasks:
                await self._take_updates(inbox, me, ChannelQueues(tasks, self._clock))

    async def _take_updates(self, inbox: Inbox, me: User, queues: ChannelQueues) -> NoReturn:
        """Poll for ever. A higher offset confirms updates, so it moves only past stored ones.

        Polls go on meanwhile, and bring other chats' updates from behind a slow one.
        """
        cursor = f"offset:{me.id}"
        offset = int(stored) if (stored := await inbox.recall(cursor)) else None
        reported: str | None = None  # the note given with `ready`, once caught up
        unconfirmed: dict[int, asyncio.Task[None]] = {}
        while True:
            batch = await self._client.poll(offset, 0 if reported is None else POLL_SECONDS)
            for update in batch:
                if update["update_id"] not in unconfirmed:
                    take = partial(self._intake.take, update, inbox, me)
                    unconfirmed[update["update_id"]] = _enqueue(queues, update, take)
            if unconfirmed:
                await asyncio.wait(unconfirmed.values(), timeout=_BUSY_POLL_SECONDS)
            if done := list(takewhile(lambda id: unconfirmed[id].done(), unconfirmed)):
                for id in done:
                    unconfirmed.pop(id).result()  # one that was cancelled is not stored
                offset = done[-1] + 1
                await inbox.remember(cursor, str(offset))
            caught_up = len(batch) < PollingLimit.MAX_LIMIT and not unconfirmed
            if caught_up and (note := self._note(me)) != reported:
                inbox.ready(reported := note)

    def _note(self, me: User) -> str:
        if self._clock.steady() < self._conflict_until:
            return self._conflict
        return "" if me.can_read_all_group_messages else PRIVACY_MODE


def _enqueue(queues: ChannelQueues, update: RawUpdate, work: Work) -> asyncio.Task[None]:
    """Each chat or topic keeps its own order, and so do the presses."""
    match update.get("message") or update.get("edited_message") or update.get("my_chat_member"):
        case {"chat": {"id": chat}, "is_topic_message": True, "message_thread_id": topic}:
            return queues.add(Address.of(chat, topic), work)
        case {"chat": {"id": chat}, "migrate_from_chat_id": old}:
            queues.add(Address(chat), partial(queues.drained, Address(old)))
            return queues.add(Address(chat), work)
        case {"chat": {"id": chat}}:
            return queues.add(Address(chat), work)
    return queues.add("presses", work)
