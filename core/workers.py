"""One task for each key that has work, so that a slow one holds up no other."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Self

from core.clock import Clock
from core.errors import NotFound
from core.ports.bridge import DeliveryError
from storage.database import StorageError
from storage.signals import Signals, Topic

log = logging.getLogger(__name__)


def back_off(failures: int, longest: float = 30) -> float:
    return min(2.0 ** min(failures - 1, 16), longest)


def caused_by(error: BaseException, *kinds: type[Exception]) -> BaseException | None:
    """The error, if it is of one of these kinds, even where a task group has wrapped it."""
    if isinstance(error, BaseExceptionGroup):
        return caused_by(error.exceptions[0], *kinds)
    return error if isinstance(error, kinds) else None


def pause_after(error: Exception, failures: int) -> float:
    """Work that is overdue should not wait long once the database is back."""
    return back_off(failures, longest=2 if caused_by(error, StorageError) else 30)


def log_failure(what: str, error: Exception) -> None:
    """A database or service that is away needs one line. Anything else is a bug."""
    expected = caused_by(error, StorageError, DeliveryError)
    log.error("%s failed: %s", what, expected or error, exc_info=None if expected else error)


class Workers:
    """Runs `work(key)` after each `wake(key)`, one at a time for a key, and again if it fails."""

    def __init__(
        self,
        name: str,
        clock: Clock,
        work: Callable[[str], Awaitable[None]],
        began_at: dict[str, float] | None = None,
    ) -> None:
        """`began_at` is kept filled with the moment at which each key's unfinished work began."""
        self._name = name
        self._clock = clock
        self._work = work
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._began_at = {} if began_at is None else began_at

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._tasks.clear()  # one that was cancelled before it began has not removed itself

    def wake(self, key: str) -> None:
        self._woken.add(key)
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(self._run(key), name=f"{self._name} {key}")

    async def follow(
        self,
        signals: Signals,
        topic: Topic,
        scan: Callable[[], Awaitable[Iterable[str]]],
        prefix: str = "",
    ) -> None:
        """Wake each key signalled behind `prefix`, and all of `scan` if any may be missing."""

        def wake(key: str) -> None:
            if key.startswith(prefix):
                self.wake(key.removeprefix(prefix))

        with signals.calling(topic, wake), signals.watching("missed") as missed:
            while True:
                missed.clear()
                for key in await scan():
                    self.wake(key)
                await missed.wait()

    async def idle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks.values())

    async def _run(self, key: str) -> None:
        failures = 0
        try:
            while key in self._woken:
                self._woken.remove(key)
                if not failures:
                    self._began_at[key] = self._clock.steady()
                try:
                    await self._work(key)
                    failures = 0
                except NotFound:
                    pass  # its conversation was deleted meanwhile
                except Exception as error:
                    log_failure(f"{self._name} {key}", error)
                    failures += 1
                    self._woken.add(key)
                    await self._clock.sleep(pause_after(error, failures))
        finally:
            self._tasks.pop(key, None)
            self._began_at.pop(key, None)
