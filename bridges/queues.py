"""Work that keeps its order within a channel and holds up no other."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable

from core.clock import Clock
from core.workers import log_failure

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0

Work = Callable[[], Awaitable[None]]


class ChannelQueues:
    """Work that fails is retried until it succeeds, and later work in its channel waits for it."""

    def __init__(self, tasks: asyncio.TaskGroup, clock: Clock) -> None:
        self._tasks = tasks
        self._clock = clock
        self._last: dict[Hashable, asyncio.Task[None]] = {}

    def add(self, channel: Hashable, work: Work) -> asyncio.Task[None]:
        task = self._tasks.create_task(self._run(channel, work, self._last.get(channel)))
        self._last[channel] = task
        return task

    async def drained(self, channel: Hashable) -> None:
        """Wait for the work that the channel has now."""
        if last := self._last.get(channel):
            await asyncio.wait([last])

    async def _run(self, channel: Hashable, work: Work, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await earlier
        pause = _FIRST_PAUSE
        while True:
            try:
                await work()
                break
            except Exception as error:
                log_failure(f"Storing an event from channel {channel}", error)
            await self._clock.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)
        if self._last[channel] is asyncio.current_task():
            del self._last[channel]
