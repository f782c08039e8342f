"""Running a bridge's work in the background."""

import asyncio
import logging
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

log = logging.getLogger(__name__)


@contextmanager
def first_error_alone() -> Iterator[None]:
    """Unwrap what a `TaskGroup` raises, since the engine expects a plain `DeliveryError`."""
    try:
        yield
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


class Tasks:
    """Work that must not hold up an acknowledgement. A failure is logged, and the rest goes on."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.warning("%s failed: %s", getattr(task.get_coro(), "__qualname__", "A task"), error)
