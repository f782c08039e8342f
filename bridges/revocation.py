"""Noticing a revoked token where events go on arriving without it."""

from collections.abc import Awaitable, Callable
from typing import NoReturn

from core.clock import Clock
from core.ports.bridge import DeliveryError, TokenRefused

TOKEN_CHECK_SECONDS = 300


async def watch_token(check: Callable[[], Awaitable[object]], clock: Clock) -> NoReturn:
    """Raises `TokenRefused` once `check` does. An outage says nothing about the token."""
    while True:
        await clock.sleep(TOKEN_CHECK_SECONDS)
        try:
            await check()
        except TokenRefused:
            raise
        except DeliveryError:
            continue
