"""A clock that moves only when a test says so."""

import asyncio

from core.clock import Clock

START = 1_791_907_920.0  # Tuesday 2026-10-13, 09:12 in Los Angeles


class FakeClock(Clock):
    def __init__(self, now=START):
        self._now = now
        self._steady = 0.0
        self._sleepers = {}

    def now(self):
        return self._now

    def steady(self):
        return self._steady

    async def wait(self, event, seconds):
        if event.is_set() or (seconds is not None and seconds <= 0):
            await asyncio.sleep(0)
            return event.is_set()
        alarm = asyncio.get_running_loop().create_future()
        if seconds is not None:
            self._sleepers[alarm] = self._steady + seconds
        woken = asyncio.ensure_future(event.wait())
        try:
            await asyncio.wait([alarm, woken], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._sleepers.pop(alarm, None)
            woken.cancel()
        return event.is_set()

    def next_alarm(self):
        """Seconds until the first sleeper wakes, or None if nobody sleeps."""
        alarms = [at for alarm, at in self._sleepers.items() if not alarm.done()]
        return min(alarms) - self._steady if alarms else None

    def advance(self, seconds):
        self._now += seconds
        self._steady += seconds
        for alarm, at in self._sleepers.items():
            if at <= self._steady + 1e-6 and not alarm.done():
                alarm.set_result(None)

    def jump(self, seconds):
        """Move the wall clock alone, as a laptop waking or a time server would."""
        self._now += seconds
