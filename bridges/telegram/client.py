"""The SDK's `Bot`, set up so that it leaks no token and no one update can block the rest."""

import json
import logging
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

import httpx
from telegram import Bot
from telegram.request import HTTPXRequest

from bridges.manifests import read_manifest
from bridges.telegram.errors import translated
from bridges.telegram.settings import TelegramSettings

RawUpdate = dict[str, Any]

_MANIFEST = json.loads(read_manifest("telegram.json"))
COMMANDS: dict[str, str] = _MANIFEST["commands"]  # each with its description in the menu
ALLOWED_UPDATES: list[str] = _MANIFEST["allowed_updates"]

TIMEOUT_SECONDS = 15.0  # of silence, beyond a poll's own length, that mean a dead connection


class Client(Bot):
    """A `Bot` that is used without `initialize`, whose error would quote a refused token."""

    def __init__(self, settings: TelegramSettings) -> None:
        if settings.bot_token is None:
            raise ValueError("TELEGRAM_BOT_TOKEN is not set")
        # Both libraries log URLs, which hold the token. Their errors still reach us as exceptions.
        logging.getLogger("httpx").setLevel(logging.WARNING)
        logging.getLogger("telegram").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")  # `poll` says why not
        request = _request()
        super().__init__(
            settings.bot_token.get_secret_value(),
            base_url=f"{settings.api_url}/bot",
            base_file_url=f"{settings.api_url}/file/bot",
            request=request,
            get_updates_request=request,
        )

    async def poll(self, offset: int | None, seconds: int) -> list[RawUpdate]:
        """Confirm the updates before `offset`, and wait up to `seconds` for more.

        Unlike `get_updates` it leaves them unparsed. That fails a whole batch, again on every
        try, if one update has a shape that the SDK does not know.
        """
        asked = {"offset": offset, "timeout": seconds, "allowed_updates": ALLOWED_UPDATES}
        updates = await self.do_api_request(
            "getUpdates", asked, read_timeout=seconds + TIMEOUT_SECONDS
        )
        return cast("list[RawUpdate]", updates)

    async def disconnect(self) -> None:
        await self.request.shutdown()


@asynccontextmanager
async def connected(settings: TelegramSettings) -> AsyncIterator[Client]:
    """A client for a few calls, whose errors come out as `DeliveryError`s."""
    client = Client(settings)
    try:
        with translated():
            yield client
    finally:
        await client.disconnect()


def _request() -> HTTPXRequest:
    try:
        return HTTPXRequest(
            connect_timeout=TIMEOUT_SECONDS,
            read_timeout=TIMEOUT_SECONDS,
            write_timeout=TIMEOUT_SECONDS,
        )
    except (ValueError, RuntimeError, OSError, httpx.InvalidURL):
        # Raising here would keep the other bridges from starting, so each call fails instead.
        return HTTPXRequest(httpx_kwargs={"transport": _Unusable()})


class _Unusable(httpx.AsyncBaseTransport):
    """Fails every call, where httpx will not take this machine's network settings."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        raise httpx.ProxyError("ALL_PROXY, HTTP_PROXY, HTTPS_PROXY or SSL_CERT_FILE is unusable")
