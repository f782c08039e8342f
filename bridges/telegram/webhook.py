"""Updates by a webhook, whose health is watched."""

import hmac
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NoReturn

from aiohttp import web
from telegram import User, WebhookInfo

from bridges.telegram.client import ALLOWED_UPDATES, Client, RawUpdate
from bridges.telegram.errors import UpdatesConflict
from bridges.telegram.intake import Intake
from bridges.telegram.settings import TelegramSettings
from bridges.validation import revealed
from core.clock import Clock
from core.ports.bridge import Inbox

log = logging.getLogger(__name__)

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"

_CONNECTIONS = 40
_WATCH_SECONDS = 60
_CATCH_UP_SECONDS = 1


class Webhook:
    def __init__(
        self, settings: TelegramSettings, client: Client, intake: Intake, clock: Clock
    ) -> None:
        self.url = settings.webhook_url or ""
        self._secret = revealed(settings.webhook_secret)
        self._client = client
        self._intake = intake
        self._clock = clock
        self._take: Callable[[RawUpdate], Awaitable[None]] | None = None  # once registered

    async def listen(self, inbox: Inbox, me: User, note: Callable[[], str]) -> NoReturn:
        """Register, then watch the deliveries. `note` is what to report beside being ready."""
        self._take = partial(self._intake.take, inbox=inbox, me=me)
        # Telegram sends a chat's messages one at a time, and different chats' side by side.
        await self._client.set_webhook(
            self.url,
            max_connections=_CONNECTIONS,
            allowed_updates=ALLOWED_UPDATES,
            secret_token=self._secret,
        )
        since = self._clock.now()
        while True:
            info = await self._client.get_webhook_info()
            if info.url != self.url:
                raise UpdatesConflict(
                    "another program with this TELEGRAM_BOT_TOKEN changed the webhook"
                )
            if failure := webhook_failure(info, since):
                inbox.trouble(failure)
            elif not info.pending_update_count:
                inbox.ready(note())
                since = self._clock.now()
            catching_up = info.pending_update_count and not failure
            await self._clock.sleep(_CATCH_UP_SECONDS if catching_up else _WATCH_SECONDS)

    async def answer(self, request: web.Request) -> web.Response:
        if not self.url:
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
        if self._take is None:
            raise web.HTTPServiceUnavailable(text="still starting")
        await self._take(update)
        return web.Response()

    def close(self) -> None:
        self._take = None


def webhook_failure(info: WebhookInfo, since: float = 0) -> str | None:
    """Why updates are piling up. Telegram goes on reporting its last error after recovering."""
    failed = info.last_error_date and info.last_error_date.timestamp() >= int(since)
    if failed and info.pending_update_count:
        return f"Telegram cannot deliver to TELEGRAM_WEBHOOK_URL: {info.last_error_message}"
    return None
