"""Time, behind one object that tests replace. A moment is seconds since the Unix epoch."""

import asyncio
import time
from contextlib import suppress


class Clock:
    def now(self) -> float:
        """The wall clock, which may jump either way."""
        return time.time()

    def steady(self) -> float:
        """A clock that never jumps, for pacing and time-outs."""
        return time.monotonic()

    async def wait(self, event: asyncio.Event, seconds: float | None) -> bool:
        """Wait for `event`, for `seconds` at most, and return whether it is set."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()
        return event.is_set()

    async def sleep(self, seconds: float) -> None:
        await self.wait(asyncio.Event(), seconds)
