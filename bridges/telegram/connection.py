"""Listening: by long polling, unless there is a webhook."""

import logging
from functools import partial
from typing import NoReturn

from telegram import User
from telegram.constants import PollingLimit

from bridges.telegram.client import COMMANDS, Client
from bridges.telegram.errors import UpdatesConflict, translated
from bridges.telegram.intake import Intake
from bridges.telegram.webhook import Webhook
from core.clock import Clock
from core.ports.bridge import DeliveryError, Inbox, RetryAfter

log = logging.getLogger(__name__)

POLL_SECONDS = 25
PRIVACY_MODE = "privacy mode is on, so in groups the bot hears only commands and replies to it"

_CONFLICT_SECONDS = 300  # two pollers take turns, so one good poll does not show the other gone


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

    async def _poll(self, inbox: Inbox, me: User) -> NoReturn:
        # Telegram refuses polls while a webhook is set. What is pending stays.
        await self._client.delete_webhook()
        cursor = f"offset:{me.id}"
        offset = int(stored) if (stored := await inbox.recall(cursor)) else None
        reported: str | None = None  # the note given with `ready`, once caught up
        while True:
            # Asking with a higher offset is what confirms an update, so it is stored first.
            batch = await self._client.poll(offset, 0 if reported is None else POLL_SECONDS)
            for update in batch:
                await self._intake.take(update, inbox, me)
                offset = update["update_id"] + 1
            if batch:
                await inbox.remember(cursor, str(offset))
            if len(batch) < PollingLimit.MAX_LIMIT and (note := self._note(me)) != reported:
                inbox.ready(reported := note)

    def _note(self, me: User) -> str:
        if self._clock.steady() < self._conflict_until:
            return self._conflict
        return "" if me.can_read_all_group_messages else PRIVACY_MODE
