"""Names and time zones, which events do not carry."""

import asyncio
import logging

from bridges.slack.client import Client
from bridges.slack.wire import User
from core.clock import Clock
from core.ports.bridge import DeliveryError, Sender

log = logging.getLogger(__name__)

FRESH_SECONDS = 900  # people travel, and Slack moves their zone with them
_RETRY_SECONDS = 30
LOOKUP_SECONDS = 2.0  # an event must be acknowledged within three


class People:
    def __init__(self, client: Client, clock: Clock) -> None:
        self._client = client
        self._clock = clock
        self._known: dict[str, User] = {}
        self._lookups: dict[str, tuple[asyncio.Task[None], float]] = {}  # and when it is stale

    async def find(self, user_id: str, handle: str = "") -> Sender:
        """Without a profile, a bare name."""
        if user := await self.profile(user_id):
            name = user.profile.display_name or user.profile.real_name or user.name or user_id
            return Sender(user_id, name, user.tz or None)
        return Sender(user_id, handle or user_id)

    async def profile(self, user_id: str) -> User | None:
        """If Slack is slow or failing, the last one seen."""
        lookup, stale_at = self._lookups.get(user_id, (None, 0.0))
        if lookup is None or self._clock.steady() >= stale_at:
            lookup = asyncio.create_task(self._look_up(user_id))
            self._lookups[user_id] = lookup, self._clock.steady() + FRESH_SECONDS
        if not lookup.done():
            await asyncio.wait([lookup], timeout=LOOKUP_SECONDS)
        return self._known.get(user_id)

    def close(self) -> None:
        for lookup, _ in self._lookups.values():
            lookup.cancel()

    async def _look_up(self, user_id: str) -> None:
        try:
            self._known[user_id] = await self._client.user(user_id)
        except DeliveryError as error:
            log.warning("The profile of %s could not be read: %s", user_id, error)
            lookup, _ = self._lookups[user_id]
            self._lookups[user_id] = lookup, self._clock.steady() + _RETRY_SECONDS
