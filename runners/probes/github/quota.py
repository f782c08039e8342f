"""GitHub's rate limits for one caller: the token, or this machine's address without it."""

from core.clock import Clock
from runners.probes.web import Page

_FIRST_PAUSE, _LONGEST_PAUSE = 60.0, 3600.0


class RateLimited(Exception):
    """GitHub wants no request for now."""


class Quota:
    """One caller's rate limit, which all of its watches share."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._quiet_until = 0.0
        self._paced_until = 0.0
        self._pause = _FIRST_PAUSE

    @property
    def next_look(self) -> float | None:
        moment = max(self._quiet_until, self._paced_until)
        return moment if moment > self._clock.now() else None

    def require_open(self) -> None:
        if self._quiet_until > self._clock.now():
            raise RateLimited

    def record(self, page: Page, *, counted: bool) -> None:
        """Raises `RateLimited` if the page is such a refusal."""
        now = self._clock.now()
        remaining, reset = (
            page.headers.get(f"X-RateLimit-{n}", "") for n in ("Remaining", "Reset")
        )
        spent = False
        if remaining.isdecimal() and reset.isdecimal():
            renewal = min(max(float(reset), now + 1), now + _LONGEST_PAUSE)
            if spent := int(remaining) == 0:
                self._quiet_until = renewal
            elif counted:
                # Each request books an even share of the time that is left, after all earlier
                # bookings, so the quota lasts until it is renewed however many watches there are.
                start = min(max(self._paced_until, now), renewal)
                self._paced_until = start + (renewal - start) / (int(remaining) + 1)
        told = spent or page.retry_after is not None or "rate limit" in page.text[:500].lower()
        if page.status != 429 and not (page.status == 403 and told):
            self._pause = _FIRST_PAUSE
            return
        if page.retry_after is not None:
            self._quiet_until = max(self._quiet_until, now + page.retry_after)
        elif not spent:
            self._quiet_until = now + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        raise RateLimited
