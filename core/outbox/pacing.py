"""Keeping within a service's rate limits, by sliding window."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence

from core.clock import Clock
from core.ports.bridge import Window


class Pacer:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._calls: defaultdict[tuple[Window, str], deque[float]] = defaultdict(deque)
        self._paused_until: dict[str, float] = {}
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def wait_turn(self, channel: str, windows: Sequence[Window]) -> None:
        """Return when one more call may be made. A channel's threads go in order of asking."""
        logs = [(w, self._calls[w, channel if w.per_channel else ""]) for w in windows]
        async with self._queues[channel]:
            while (delay := self._free_at(channel, logs) - self._clock.steady()) > 0:
                await self._clock.sleep(delay)
            for window, calls in logs:
                calls.append(self._clock.steady())
                if len(calls) > window.calls:
                    calls.popleft()

    def pause(self, channel: str, seconds: float) -> None:
        self._paused_until[channel] = self._clock.steady() + seconds

    def _free_at(self, channel: str, logs: Sequence[tuple[Window, deque[float]]]) -> float:
        full = (calls[0] + window.seconds for window, calls in logs if len(calls) == window.calls)
        return max(self._paused_until.get(channel, 0.0), *full, 0.0)
