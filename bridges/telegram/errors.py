"""The SDK's errors in the engine's vocabulary."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import httpx
from telegram import error as sdk

from core.ports.bridge import (
    BadRequest,
    DeliveryError,
    Gone,
    OutcomeUnknown,
    RetryAfter,
    TokenRefused,
)

# Telegram gives these as 400, like a malformed call.
_GONE = re.compile(
    r"chat not found|thread not found|topic_closed|topic_deleted|peer_id_invalid|chat_restricted"
    r"|chat_write_forbidden|(not enough|have no) rights to send|chat was deactivated",
    re.IGNORECASE,
)
_SETTLED = re.compile(
    r"message is not modified|message to \w+ not found|message_id_invalid", re.IGNORECASE
)
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_TOKEN_IN_URL = re.compile(r"bot\d+(:|%3A)[\w-]+", re.IGNORECASE)


class Contested(RetryAfter):
    """Something else takes this bot's updates."""


class Migrated(Gone):
    def __init__(self, chat: int) -> None:
        super().__init__(f"the group became the supergroup {chat}")
        self.chat = chat


class Settled(BadRequest):
    """The message is as it should be already, or no longer exists."""


class MarkupRefused(BadRequest):
    pass


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except sdk.TelegramError as error:
        # The cause may hold the request's address, and so the token.
        raise _translate(error) from None


def _translate(error: sdk.TelegramError) -> DeliveryError:
    said = _TOKEN_IN_URL.sub("bot…", error.message)[:200]
    match error:
        case sdk.RetryAfter():
            return RetryAfter("Telegram asked for a pause", _seconds(error))
        case sdk.ChatMigrated():
            return Migrated(error.new_chat_id)
        case sdk.InvalidToken():
            return TokenRefused(f"Telegram refused TELEGRAM_BOT_TOKEN ({said})")
        case sdk.Conflict():
            rival = "has set a webhook" if "webhook" in said.lower() else "is polling"
            return Contested(
                f"another program {rival} with this TELEGRAM_BOT_TOKEN (409 Conflict), "
                "and takes some of the bot's messages"
            )
        case sdk.Forbidden():
            return Gone(f"Telegram says: {said}")
        case sdk.BadRequest():
            return _kind_of_refusal(said)(f"Telegram says: {said}")
    if isinstance(error.__cause__, _NEVER_SENT):
        return RetryAfter(f"Telegram cannot be reached ({said})")
    return OutcomeUnknown(f"Telegram gave no clear answer ({said})")


def _kind_of_refusal(said: str) -> type[DeliveryError]:
    if _GONE.search(said):
        return Gone
    if _SETTLED.search(said):
        return Settled
    return MarkupRefused if re.search("entit(y|ies)", said, re.IGNORECASE) else BadRequest


def _seconds(error: sdk.RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait
