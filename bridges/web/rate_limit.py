"""A rate limit for each of several callers."""

import math

from core.clock import Clock

_MOST_CALLERS = 10_000


class RateLimit:
    """A minute's worth may be spent at once, and it comes back evenly."""

    def __init__(self, clock: Clock, per_minute: int) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._cost = 60 / per_minute
        self._paid_off_at: dict[str, float] = {}

    def spend(self, caller: str) -> int:
        """Count one call and return 0. Over the limit, only return the seconds to wait."""
        now = self._clock.steady()
        paid_off_at = max(self._paid_off_at.get(caller, now), now) + self._cost
        if (over := paid_off_at - now - 60) > 1e-6:
            return math.ceil(over)
        if caller not in self._paid_off_at and len(self._paid_off_at) >= _MOST_CALLERS:
            del self._paid_off_at[next(iter(self._paid_off_at))]
        self._paid_off_at[caller] = paid_off_at
        return 0

    def refund(self, caller: str) -> None:
        if caller in self._paid_off_at:
            self._paid_off_at[caller] -= self._cost
