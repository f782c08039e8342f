"""Discord resets the token of a bot that starts 1,000 gateway sessions in a day."""

from core.clock import Clock
from core.ports.bridge import Inbox

BURST = 200
SECONDS_EACH = 120  # with the burst, 920 a day, which leaves some for the doctor

_KEY = "sessions_full_at"


class SessionBudget:
    """A limit on new sessions. It is kept in the database, so that it counts across restarts."""

    def __init__(self, clock: Clock, inbox: Inbox) -> None:
        self._clock = clock
        self._inbox = inbox

    async def pause(self) -> float:
        """The seconds until a session may start."""
        return max(await self._seconds_until_full() - (BURST - 1) * SECONDS_EACH, 0)

    async def spend(self) -> None:
        """A session that cannot be counted does not start."""
        await self._clock.sleep(await self.pause())
        full_at = self._clock.now() + await self._seconds_until_full() + SECONDS_EACH
        await self._inbox.remember(_KEY, str(full_at))

    async def _seconds_until_full(self) -> float:
        left = float(await self._inbox.recall(_KEY) or 0) - self._clock.now()
        return min(max(left, 0), BURST * SECONDS_EACH)  # it is more only if the clock went back
