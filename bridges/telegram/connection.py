"""Getting updates: by long polling, or by a webhook whose health is watched."""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NoReturn

from aiohttp import web
from telegram import User, WebhookInfo
from telegram.constants import PollingLimit

from bridges.telegram.client import Client, RawUpdate
from bridges.telegram.errors import Contested, translated
from bridges.telegram.manifest import ALLOWED_UPDATES, COMMANDS
from bridges.telegram.settings import TelegramSettings
from bridges.telegram.updates import Updates
from core.clock import Clock
from core.seams.bridge import DeliveryError, Inbox, RetryAfter

log = logging.getLogger(__name__)

POLL_SECONDS = 25
WATCH_SECONDS = 60  # between looks at a webhook's health
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
PRIVACY_MODE = "privacy mode is on, so in groups the bot hears only commands and replies to it"

_CATCH_UP_SECONDS = 1
_RIVAL_SECONDS = 300  # two pollers take turns, so one good poll does not show the other gone


class Connection:
    def __init__(self, settings: TelegramSettings, client: Client, clock: Clock) -> None:
        self.me: User | None = None
        self._url = settings.webhook_url
        self._secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
        self._client = client
        self._clock = clock
        self._updates = Updates(client, clock)
        self._take: Callable[[RawUpdate], Awaitable[None]] | None = None  # while a webhook is set
        self._in_order = asyncio.Lock()
        self._rival = ""
        self._rival_until = 0.0

    async def listen(self, inbox: Inbox) -> None:
        try:
            with translated():
                me = self.me = self.me or await self._introduce()
                if self._url:
                    await self._watch(self._url, inbox, me)
                else:
                    await self._poll(inbox, me)
        except DeliveryError as error:
            inbox.trouble(str(error))
            if isinstance(error, Contested):
                self._rival, self._rival_until = str(error), self._clock.steady() + _RIVAL_SECONDS
            if isinstance(error, RetryAfter) and error.seconds:
                await self._clock.sleep(error.seconds)
            raise

    async def webhook(self, request: web.Request) -> web.Response:
        if not self._url:
            raise web.HTTPNotFound(text="TELEGRAM_WEBHOOK_URL is not set")
        given = request.headers.get(SECRET_HEADER, "")
        if not hmac.compare_digest(given.encode(errors="replace"), self._secret.encode()):
            log.warning("Refused a webhook call without TELEGRAM_WEBHOOK_SECRET in its header")
            raise web.HTTPUnauthorized(text=f"{SECRET_HEADER} is missing or wrong")
        try:
            update = await request.json()
        except ValueError:
            raise web.HTTPBadRequest(text="the body is not JSON") from None
        if not isinstance(update, dict) or "update_id" not in update:
            raise web.HTTPBadRequest(text="the body is not an update")
        # Telegram sends an update again after any answer but success.
        async with self._in_order:
            if self._take is None:
                raise web.HTTPServiceUnavailable(text="still starting")
            await self._take(update)
        return web.Response()

    async def close(self) -> None:
        self._take = None
        await self._updates.close()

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
                await self._updates.take(update, inbox, me)
                offset = update["update_id"] + 1
            if batch:
                await inbox.remember(cursor, str(offset))
            if len(batch) < PollingLimit.MAX_LIMIT and (note := self._note(me)) != reported:
                inbox.ready(reported := note)

    async def _watch(self, url: str, inbox: Inbox, me: User) -> NoReturn:
        self._take = partial(self._updates.take, inbox=inbox, me=me)
        # With more connections, a chat's messages could overtake each other.
        await self._client.set_webhook(
            url, max_connections=1, allowed_updates=ALLOWED_UPDATES, secret_token=self._secret
        )
        since = self._clock.now()
        while True:
            info = await self._client.get_webhook_info()
            if info.url != url:
                raise Contested("another program with this TELEGRAM_BOT_TOKEN changed the webhook")
            if failure := webhook_failure(info, since):
                inbox.trouble(failure)
            elif not info.pending_update_count:
                inbox.ready(self._note(me))
                since = self._clock.now()
            catching_up = info.pending_update_count and not failure
            await self._clock.sleep(_CATCH_UP_SECONDS if catching_up else WATCH_SECONDS)

    def _note(self, me: User) -> str:
        if self._clock.steady() < self._rival_until:
            return self._rival
        return "" if me.can_read_all_group_messages else PRIVACY_MODE


def webhook_failure(info: WebhookInfo, since: float = 0) -> str | None:
    """Why updates are piling up. Telegram goes on reporting its last error after recovering."""
    failed = info.last_error_date and info.last_error_date.timestamp() >= int(since)
    if failed and info.pending_update_count:
        return f"Telegram cannot deliver to TELEGRAM_WEBHOOK_URL: {info.last_error_message}"
    return None
