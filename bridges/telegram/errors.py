"""The SDK's errors in the engine's vocabulary."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import httpx
from telegram import error as sdk

from bridges.fallback import ContentRefused
from core.ports.bridge import (
    BadRequest,
    Closed,
    DeliveryError,
    Gone,
    OutcomeUnknown,
    RetryAfter,
    TokenRefused,
)

_DELETED = re.compile(r"topic_deleted|chat was deleted|user is deactivated", re.IGNORECASE)
# Telegram gives these as 400, like a malformed call.
_CLOSED = re.compile(
    r"chat not found|topic_closed|peer_id_invalid|chat_restricted|chat_write_forbidden"
    r"|(not enough|have no) rights|need administrator rights|chat_send_plain_forbidden"
    r"|channel_private|chat was deactivated",
    re.IGNORECASE,
)
_FILE_REFUSED = re.compile(
    r"rights to send documents|chat_send_(docs|media)_forbidden|entity too large|file is too big"
    r"|file must be non-empty",
    re.IGNORECASE,
)
_NOTHING_TO_CHANGE = re.compile(
    r"message is not modified|message to \w+ not found|message_id_invalid", re.IGNORECASE
)
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_TOKEN_IN_URL = re.compile(r"bot\d+(:|%3A)[\w-]+", re.IGNORECASE)


class UpdatesConflict(RetryAfter):
    """Something else takes this bot's updates."""


class TopicNotFound(Closed):
    """It was deleted, or the group's topics are switched off."""


class Migrated(Closed):
    def __init__(self, chat: int) -> None:
        super().__init__(f"the group became the supergroup {chat}")
        self.chat = chat


class NothingToChange(BadRequest):
    """The message is as it should be already, or no longer exists."""


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except sdk.TelegramError as error:
        # The cause may hold the request's address, and so the token.
        raise _translate(error) from None


def _translate(error: sdk.TelegramError) -> DeliveryError:
    said = _TOKEN_IN_URL.sub("bot…", error.message)[:200]
    if _FILE_REFUSED.search(said):  # under several statuses
        return ContentRefused(f"Telegram says: {said}")
    match error:
        case sdk.RetryAfter():
            return RetryAfter("Telegram asked for a pause", _seconds(error))
        case sdk.ChatMigrated():
            return Migrated(error.new_chat_id)
        case sdk.InvalidToken():
            return TokenRefused(f"Telegram refused TELEGRAM_BOT_TOKEN ({said})")
        case sdk.Conflict():
            rival = "has set a webhook" if "webhook" in said.lower() else "is polling"
            return UpdatesConflict(
                f"another program {rival} with this TELEGRAM_BOT_TOKEN (409 Conflict), "
                "and takes some of the bot's messages"
            )
        case sdk.Forbidden():
            return (Gone if _DELETED.search(said) else Closed)(f"Telegram says: {said}")
        case sdk.BadRequest():
            return _kind_of_refusal(said)(f"Telegram says: {said}")
    if isinstance(error.__cause__, _NEVER_SENT):
        return RetryAfter(f"Telegram cannot be reached ({said})")
    return OutcomeUnknown(f"Telegram gave no clear answer ({said})")


def _kind_of_refusal(said: str) -> type[DeliveryError]:
    if _DELETED.search(said):
        return Gone
    if "thread not found" in said.lower():
        return TopicNotFound
    if _CLOSED.search(said):
        return Closed
    if _NOTHING_TO_CHANGE.search(said):
        return NothingToChange
    return (
        ContentRefused
        if re.search("entit(y|ies)|button|reply.markup", said, re.IGNORECASE)
        else BadRequest
    )


def _seconds(error: sdk.RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait
