"""Discord resets the token of a bot that starts 1,000 gateway sessions in a day."""

import math

from core.clock import Clock

BURST = 50
SECONDS_EACH = 120  # with the burst, 770 a day, which leaves some for the doctor and for restarts


class SessionBudget:
    """It outlives each connection: both the SDK and the engine start new sessions."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._full_at = -math.inf

    @property
    def pause(self) -> float:
        """The seconds until a session may start."""
        return max(self._full_at - (BURST - 1) * SECONDS_EACH - self._clock.steady(), 0)

    async def spend(self) -> None:
        await self._clock.sleep(self.pause)
        self._full_at = max(self._full_at, self._clock.steady()) + SECONDS_EACH
