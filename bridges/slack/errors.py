"""Slack's failures in the engine's vocabulary."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import aiohttp
from slack_sdk.errors import SlackApiError

from bridges.errors import seconds_in, unanswered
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


class ThreadDeleted(Gone):
    def __init__(self) -> None:
        super().__init__("the thread was deleted")


class MessageDeleted(BadRequest):
    pass


class MissingScope(TokenRefused):
    pass


# None of these proves a deletion. A private channel that the app has left is also "not found".
_CLOSED = {
    "channel_not_found": "the channel was deleted, or the app is not in it",
    "not_in_channel": "the app is not in the channel",
    "is_archived": "the channel was archived",
    "is_inactive": "the channel was archived, or the person deactivated",
    "cannot_reply_to_message": "the message takes no replies",
    "messages_tab_disabled": "the app's Messages tab is turned off",
    "restricted_action": "the workspace does not let the app post there",
    "restricted_action_read_only_channel": "the channel is read-only",
    "restricted_action_non_threadable_channel": "the channel takes no threads",
    "restricted_action_thread_locked": "the thread is locked",
}
_TOKEN = {
    "account_inactive",
    "invalid_auth",
    "missing_scope",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
}
_CONTENT = {"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long"}
_DELETED = {"message_not_found", "file_not_found", "file_deleted"}
_BUSY = {"ratelimited", "rate_limited", "org_login_required", "team_added_to_org"}
_UNSURE = {"internal_error", "fatal_error", "request_timeout", "service_unavailable"}


@contextmanager
def translated(variable: str = "SLACK_BOT_TOKEN") -> Iterator[None]:
    """Raise `DeliveryError`s only. They quote no URL, since some of Slack's are credentials."""
    try:
        yield
    except SlackApiError as error:
        raise _from_reply(error, variable) from None
    except (aiohttp.ClientError, OSError) as error:
        raise unanswered("Slack", error) from None


def from_status(status: int, retry_after: str = "") -> DeliveryError:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RetryAfter("Slack's rate limit was reached", seconds_in(retry_after))
    return OutcomeUnknown(f"Slack gave no usable answer (HTTP {status})")


def _from_reply(error: SlackApiError, variable: str) -> DeliveryError:
    reply = error.response
    if isinstance(reply, aiohttp.ClientResponse):  # what the SDK passes on for broken JSON
        return from_status(reply.status)
    code = reply.data.get("error") if isinstance(reply.data, dict) else None
    if not code or reply.status_code == HTTPStatus.TOO_MANY_REQUESTS or reply.status_code >= 500:
        return from_status(reply.status_code, reply.headers.get("Retry-After", ""))
    if code in _CLOSED:
        return Closed(f"{_CLOSED[code]} ({code})")
    if code in _TOKEN:
        needed = f": it needs {reply['needed']}" if reply.get("needed") else ""
        refusal = MissingScope if code == "missing_scope" else TokenRefused
        return refusal(f"Slack refused {variable} ({code}{needed})")
    if code in _BUSY:
        return RetryAfter(f"Slack is busy ({code})")
    if code in _UNSURE:
        return OutcomeUnknown(f"Slack failed ({code})")
    if code == "thread_not_found":
        return ThreadDeleted()
    if code in _CONTENT:
        details = (reply.get("response_metadata") or {}).get("messages") or ()
        return ContentRefused(f"Slack refused the blocks ({'; '.join([code, *details]):.500})")
    kind = MessageDeleted if code in _DELETED else BadRequest
    return kind(f"Slack refused the call ({code})")
