"""The engine's background work, kept alive for as long as the service runs."""

import asyncio
from collections.abc import Coroutine, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from core.inbound.inbox import PlatformInbox
from core.jobs.keeper import keep_jobs
from core.model.context import Context
from core.outbox.courier import Courier
from core.runtime.failover import take_over
from core.runtime.faults import SHOWN_FOR, Faults
from core.runtime.retention import keep_tidy
from core.runtime.timers import run_timers
from core.turns.dispatcher import Dispatcher
from core.waits.watcher import run_probes
from core.workers import log_failure, pause_after
from storage.database import StorageError
from storage.membership import Duty

STANDING_BY = "standing by: another node holds the connection"

_CATCH_UP = 5.0
_GRACE = 2.0

_Work = Coroutine[Any, Any, None]


class Engine:
    def __init__(self, ctx: Context, left_out: Mapping[str, str] | None = None) -> None:
        """`left_out` says why a platform has no bridge."""
        self.ctx = ctx
        self._left_out = {f"{name} bridge": why for name, why in (left_out or {}).items()}
        self.inboxes = {platform: PlatformInbox(ctx, platform) for platform in ctx.bridges}
        self._couriers = {platform: Courier(ctx, platform) for platform in ctx.bridges}
        self._faults = Faults(ctx)
        self._caught_up = asyncio.Event()
        self._working: list[asyncio.Task[None]] = []
        self._delivering: list[asyncio.Task[None]] = []

    @property
    def faults(self) -> Mapping[str, str]:
        """What is wrong: with the database, the clock, or a task that died in the last minute."""
        return {**self._left_out, **self._faults.current()}

    async def run(self) -> None:
        """Cancelling it stores nothing, like a crash. `drain` ends it in good order."""
        async with asyncio.TaskGroup() as group:
            self._delivering = [group.create_task(work) for work in self._delivery()]
            self._working = [group.create_task(work) for work in self._work()]

    async def drain(self) -> None:
        """Begin nothing new, give what is owed a moment to go out, and hand over. Jobs run on."""
        db = self.ctx.db
        await asyncio.sleep(0)  # `run` may have been started only just now
        for task in self._working:
            task.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE):
                await db.flush()
                for courier in self._couriers.values():
                    await courier.idle()
        for task in self._delivering:
            task.cancel()
        await asyncio.gather(*self._working, *self._delivering, return_exceptions=True)
        await db.membership.leave()

    def _delivery(self) -> Iterator[_Work]:
        membership = self.ctx.db.membership
        yield self._keep_alive("lease", partial(membership.keep, self.ctx.host))
        for platform, courier in self._couriers.items():
            name = f"{platform} outbox"
            yield membership.exclusively(name, partial(self._keep_alive, name, courier.run))

    def _work(self) -> Iterator[_Work]:
        ctx, exclusively = self.ctx, self.ctx.db.membership.exclusively
        everywhere: dict[str, Duty] = {
            "takeover": partial(take_over, ctx),
            "timers": partial(run_timers, ctx, self._caught_up, self._faults.check_clock),
            "turns": Dispatcher(ctx, self._caught_up).run,
            "probes": partial(run_probes, ctx),
            "retention": partial(keep_tidy, ctx),
            "recovery": self._faults.await_recovery,
        }
        for name, duty in everywhere.items():
            yield self._keep_alive(name, duty)
        jobs = partial(self._keep_alive, "jobs", partial(keep_jobs, ctx))
        yield exclusively(f"jobs of {ctx.host}", jobs)
        for platform, inbox in self.inboxes.items():
            name = f"{platform} bridge"
            listen = partial(self._keep_alive, name, partial(self._listen, platform))
            if platform in ctx.single_connection:
                yield exclusively(name, listen, partial(inbox.ready, STANDING_BY))
            else:
                yield listen()
        yield self._catch_up()

    async def _catch_up(self) -> None:
        """A "stop checking" that was written while we were down comes before what is overdue."""
        clock = self.ctx.clock
        deadline = clock.steady() + _CATCH_UP
        for inbox in self.inboxes.values():
            await clock.wait(inbox.caught_up, max(0, deadline - clock.steady()))
        self._caught_up.set()
        self.ctx.db.signals.rescan()  # for the turns that had to wait

    async def _listen(self, platform: str) -> None:
        inbox = self.inboxes[platform]
        if inbox.health.detail == STANDING_BY:
            inbox.trouble("taking over from another node")
        try:
            await self.ctx.bridges[platform].listen(inbox)
        except Exception as error:
            inbox.trouble(str(error) or repr(error))
            raise

    async def _keep_alive(self, name: str, duty: Duty) -> None:
        clock, failures = self.ctx.clock, 0
        while True:
            began, pause = clock.steady(), 1.0
            try:
                await duty()
            except Exception as error:
                log_failure(f"The {name} task", error)
                if not isinstance(error, StorageError):  # which shows as the database's fault
                    self._faults.note(name, str(error) or repr(error))
                failures = failures + 1 if clock.steady() - began < SHOWN_FOR else 1
                pause = pause_after(error, failures)
            await clock.sleep(pause)
