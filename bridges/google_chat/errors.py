"""What Google's libraries raise, in the outbox's vocabulary."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPException

from google.auth.exceptions import GoogleAuthError, RefreshError
from googleapiclient.errors import HttpError
from httplib2 import HttpLib2Error, ServerNotFoundError

from bridges.errors import seconds_in
from bridges.fallback import ContentRefused
from core.ports.bridge import (
    BadRequest,
    Closed,
    DeliveryError,
    OutcomeUnknown,
    RetryAfter,
    TokenRefused,
)

# These come as 403 or 404, like a closed space, but they are about every space.
_ABOUT_THE_PROJECT = re.compile(
    r"SERVICE_DISABLED|has not been used in project|Chat app not found|authentication scopes",
    re.IGNORECASE,
)


class ProjectNotSetUp(RetryAfter):
    """An API is switched off, or the project has no Chat app."""


class Forbidden(Closed):
    """403, which Google also says of things that do not exist."""


class NotFound(Closed):
    """404, which does not say whether the space, the thread or the message is missing."""


class AlreadyExists(BadRequest):
    """409: the message's id is taken."""


class DeadlineExceeded(OutcomeUnknown):
    """504, which is also how a pull may end when there was nothing to deliver."""


_BY_STATUS: dict[int, type[DeliveryError]] = {
    HTTPStatus.BAD_REQUEST: ContentRefused,
    HTTPStatus.UNAUTHORIZED: TokenRefused,
    HTTPStatus.FORBIDDEN: Forbidden,
    HTTPStatus.NOT_FOUND: NotFound,
    HTTPStatus.REQUEST_TIMEOUT: RetryAfter,
    HTTPStatus.CONFLICT: AlreadyExists,
    HTTPStatus.SERVICE_UNAVAILABLE: RetryAfter,
    HTTPStatus.GATEWAY_TIMEOUT: DeadlineExceeded,
}


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except HttpError as error:
        raise _from_reply(error) from None
    except RefreshError as error:
        kind = RetryAfter if error.retryable else TokenRefused
        raise kind(f"Google gave no token for the credentials: {error.args[0]!s:.200}") from None
    except (GoogleAuthError, ServerNotFoundError, ConnectionRefusedError) as error:
        raise RetryAfter(f"Google cannot be reached: {error}") from None
    except (OSError, HTTPException, HttpLib2Error, ValueError) as error:
        raise OutcomeUnknown(f"Google's reply did not arrive ({type(error).__name__})") from None


def _from_reply(error: HttpError) -> DeliveryError:
    status: int = error.status_code
    why = f"Google answered {status}: {error.reason:.400}"
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RetryAfter(why, seconds_in(error.resp.get("retry-after")))
    if _ABOUT_THE_PROJECT.search(f"{error.reason} {error.error_details}"):
        return ProjectNotSetUp(why)
    if status == HTTPStatus.CONFLICT and b"ABORTED" in error.content:
        return RetryAfter(why)  # two writes collided, and this one was not stored
    return _BY_STATUS.get(status, OutcomeUnknown if status >= 500 else BadRequest)(why)
