"""Showing a sender what the inbox answered. Unlike a post, an answer is not stored."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence

from bridges.tasks import Tasks
from core.clock import Clock
from core.ports.bridge import DeliveryError, OutcomeUnknown, PartT, Post, RetryAfter

log = logging.getLogger(__name__)

_PAUSES = (1.0, 2.0, 4.0, 8.0)

Call = Callable[[], Awaitable[object]]


class Answers:
    def __init__(self, clock: Clock, *, keyed: bool = False) -> None:
        """`keyed` means that the service drops duplicates, so any call can safely be repeated.

        Without that, a call gets one more try, and only if it surely stored nothing.
        """
        self._clock = clock
        self._pauses = _PAUSES if keyed else _PAUSES[:1]
        self._passing = (RetryAfter, OutcomeUnknown) if keyed else (RetryAfter,)
        self._tasks = Tasks()

    def give(self, calls: Sequence[Call]) -> None:
        """Make the calls in order, in the background, so that they delay no incoming message."""
        self._tasks.start(self._give(calls))

    def show(
        self,
        text: str,
        render: Callable[[Post], Sequence[PartT]],
        call: Callable[[int, PartT], Call],
    ) -> None:
        """Render the text in a thread, then make the call that `call` builds for each part."""

        async def answer() -> None:
            parts = await asyncio.to_thread(render, Post(text))
            await self._give([call(number, part) for number, part in enumerate(parts)])

        self._tasks.start(answer())

    async def aclose(self) -> None:
        await self._tasks.aclose()

    async def _give(self, calls: Sequence[Call]) -> None:
        try:
            for call in calls:
                await self._make(call)
        except DeliveryError as error:
            log.warning("An answer could not be shown: %s", error)

    async def _make(self, call: Call) -> None:
        for pause in self._pauses:
            try:
                await call()
                return
            except self._passing as error:
                asked = error.seconds if isinstance(error, RetryAfter) else None
                await self._clock.sleep(asked or pause)
        await call()
