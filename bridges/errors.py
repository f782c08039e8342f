"""The failures that look alike on every service. What a status means differs on each."""

import re

import aiohttp

from core.ports.bridge import DeliveryError, OutcomeUnknown, RetryAfter


def seconds_in(retry_after: str | None) -> float | None:
    """The pause that a header asks for, unless it is missing or gives a date."""
    is_number = retry_after and re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after)
    return float(is_number[0]) if is_number else None


def unanswered(service: str, error: aiohttp.ClientError | OSError) -> DeliveryError:
    """For a call that got no reply. It quotes no URL, since some are credentials."""
    cause = type(error).__name__
    if isinstance(error, aiohttp.ClientConnectorError):
        return RetryAfter(f"{service} cannot be reached at {error.host}:{error.port} ({cause})")
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return RetryAfter(f"{service} cannot be reached ({cause})")
    return OutcomeUnknown(f"{service} did not answer ({cause})")
