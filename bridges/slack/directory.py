"""Names and time zones, which events do not carry."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, TypeVar

from bridges.slack.client import Client
from bridges.slack.text import unnamed_ids
from bridges.slack.wire import User
from core.clock import Clock
from core.ports.bridge import DeliveryError

log = logging.getLogger(__name__)

FRESH_SECONDS = 900  # people travel, and Slack moves their zone with them
_RETRY_SECONDS = 30
LOOKUP_SECONDS = 2.0  # an event must be acknowledged within three
MAX_NAMES = 30  # looked up at once

T = TypeVar("T")


class Directory:
    def __init__(self, client: Client, clock: Clock) -> None:
        self._users = _Cache(client.user, clock)
        self._channels = _Cache(client.channel_name, clock)
        self._groups = _Cache(lambda _: client.group_handles(), clock)

    async def profile(self, user_id: str) -> User | None:
        return await self._users.get(user_id)

    async def names_in(self, texts: Iterable[str]) -> dict[str, str]:
        """By id, the people, channels and groups that the texts mention, as far as Slack tells."""
        ids = list(dict.fromkeys(each for text in texts for each in unnamed_ids(text)))[:MAX_NAMES]
        names = await asyncio.gather(*map(self._name, ids))
        return {each: name for each, name in zip(ids, names, strict=True) if name}

    def close(self) -> None:
        for cache in (self._users, self._channels, self._groups):
            cache.close()

    async def _name(self, slack_id: str) -> str | None:
        if slack_id.startswith("S"):
            return (await self._groups.get("the user groups") or {}).get(slack_id)
        if slack_id.startswith(("C", "G")):
            return await self._channels.get(slack_id)
        user = await self.profile(slack_id)
        return user.shown_name if user else None


class _Cache(Generic[T]):
    def __init__(self, fetch: Callable[[str], Awaitable[T]], clock: Clock) -> None:
        self._fetch = fetch
        self._clock = clock
        self._known: dict[str, T] = {}
        self._lookups: dict[str, tuple[asyncio.Task[None], float]] = {}  # and when it is stale

    async def get(self, key: str) -> T | None:
        """The value for the key. If Slack is slow or failing, this is the last value seen."""
        lookup, stale_at = self._lookups.get(key, (None, 0.0))
        if lookup is None or self._clock.steady() >= stale_at:
            lookup = asyncio.create_task(self._look_up(key))
            self._lookups[key] = lookup, self._clock.steady() + FRESH_SECONDS
        if not lookup.done():
            await asyncio.wait([lookup], timeout=LOOKUP_SECONDS)
        return self._known.get(key)

    def close(self) -> None:
        for lookup, _ in self._lookups.values():
            lookup.cancel()

    async def _look_up(self, key: str) -> None:
        try:
            self._known[key] = await self._fetch(key)
        except DeliveryError as error:
            log.warning("Could not look up %s: %s", key, error)
            lookup, _ = self._lookups[key]
            self._lookups[key] = lookup, self._clock.steady() + _RETRY_SECONDS
