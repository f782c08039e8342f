"""What goes wrong in discord.py, in the engine's vocabulary."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from enum import IntEnum
from http import HTTPStatus

import aiohttp
import discord

from bridges.errors import unanswered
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

# Room for the 30 seconds that the SDK may wait for a rate limit it sees coming.
_CALL_SECONDS = 45
# Discord bans an address that keeps sending a refused token.
_REFUSED_TOKEN_PAUSE = 60


class Code(IntEnum):
    """Discord's own error codes. The HTTP status that comes with each is not documented."""

    UNKNOWN_CHANNEL = 10003
    UNKNOWN_GUILD = 10004
    UNKNOWN_MESSAGE = 10008
    MISSING_ACCESS = 50001
    DIRECT_MESSAGES_REFUSED = 50007
    MISSING_PERMISSIONS = 50013
    INVALID_FORM_BODY = 50035
    THREAD_ARCHIVED = 50083
    NO_MUTUAL_GUILD = 50278
    THREAD_EXISTS = 160004
    THREAD_LOCKED = 160005


LOCKED = "the Discord thread is locked"
DELETED = "the Discord channel or thread was deleted"
REMOVED = "the bot is no longer in that Discord server"

_CLOSED: dict[int, str] = {
    Code.UNKNOWN_GUILD: REMOVED,
    Code.MISSING_ACCESS: "the bot has no access to that Discord channel",
    Code.DIRECT_MESSAGES_REFUSED: "that person takes no direct messages from the bot",
    Code.MISSING_PERMISSIONS: "the bot lacks a permission in that Discord channel",
    # Posting reopens any other archived thread.
    Code.THREAD_ARCHIVED: LOCKED,
    Code.NO_MUTUAL_GUILD: "that person shares no Discord server with the bot",
    Code.THREAD_LOCKED: LOCKED,
}


@contextmanager
def translated() -> Iterator[None]:
    # The causes are dropped, because aiohttp's carry the request's headers and so the token.
    try:
        yield
    except discord.LoginFailure:
        raise token_refused() from None
    except discord.RateLimited as error:
        raise rate_limited(error.retry_after) from None
    except discord.HTTPException as error:
        raise from_reply(error.status, error.code, error.text) from None
    except (aiohttp.ClientError, OSError) as error:
        raise unanswered("Discord", error) from None


@asynccontextmanager
async def calling() -> AsyncIterator[None]:
    """Bound the time that calls take, which the SDK does not, and translate their errors."""
    with translated():
        async with asyncio.timeout(_CALL_SECONDS):
            yield


@contextmanager
def ignoring(*codes: Code) -> Iterator[None]:
    try:
        yield
    except discord.HTTPException as error:
        if error.code not in codes:
            raise


def token_refused() -> TokenRefused:
    return TokenRefused("Discord refused DISCORD_BOT_TOKEN", _REFUSED_TOKEN_PAUSE)


def rate_limited(seconds: float | None) -> RetryAfter:
    return RetryAfter("Discord's rate limit was reached", seconds)


def from_reply(status: int, code: int = 0, text: str = "") -> DeliveryError:
    if code == Code.UNKNOWN_CHANNEL:
        return Gone(DELETED)
    if code in _CLOSED:
        return Closed(_CLOSED[code])
    if status == HTTPStatus.UNAUTHORIZED:
        return token_refused()
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return rate_limited(None)
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return ContentRefused("Discord found the file too large")
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return OutcomeUnknown(f"Discord failed with HTTP {status}")
    if not code:  # not the API's own refusal: a proxy, or a wrong DISCORD_API_URL
        return RetryAfter(f"Discord's address answered with HTTP {status}")
    kind = ContentRefused if code == Code.INVALID_FORM_BODY else BadRequest
    return kind(f"Discord refused the call with code {code}: {' '.join(text.split())}")
