"""The engine's background work, kept alive for as long as the service runs."""

import asyncio
from collections.abc import Coroutine, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from core.api.queues import Delay
from core.inbound.inbox import PlatformInbox
from core.model import uploads
from core.model.context import Context
from core.outbox.worker import OutboxWorker
from core.runtime import startup
from core.runtime.budgets import run_budgets
from core.runtime.dispatcher import Dispatcher, Scope
from core.runtime.failover import take_over
from core.runtime.faults import SHOWN_FOR, Faults
from core.runtime.job_monitor import monitor_jobs
from core.runtime.probes import run_probes
from core.runtime.retention import run_retention
from core.runtime.timers import run_timers
from core.tasks import until_first
from core.workers import log_failure, pause_after
from storage.errors import StorageError
from storage.membership import Duty

STANDING_BY = "standing by: another node holds the connection"

_CATCH_UP = 5.0
_GRACE = 2.0

_Work = Coroutine[Any, Any, None]


class Engine:
    def __init__(
        self, ctx: Context, left_out: Mapping[str, str] | None = None, scope: Scope | None = None
    ) -> None:
        """`left_out` says why a platform has no bridge."""
        self.ctx = ctx
        self.scope = scope or Scope()
        self._left_out = {f"{name} bridge": why for name, why in (left_out or {}).items()}
        self.inboxes = {platform: PlatformInbox(ctx, platform) for platform in ctx.bridges}
        self._outboxes = {platform: OutboxWorker(ctx, platform) for platform in ctx.bridges}
        self._faults = Faults(ctx)
        self._looks_since: dict[str, float] = {}
        self._caught_up = asyncio.Event()
        self._missed = asyncio.Event()
        self._working: list[asyncio.Task[None]] = []
        self._delivering: list[asyncio.Task[None]] = []

    @property
    def faults(self) -> Mapping[str, str]:
        """What is wrong: with the database, disk, clock or a token, or a task that died lately."""
        refused = {f"{name} outbox": o.refusal for name, o in self._outboxes.items() if o.refusal}
        return {**self._left_out, **refused, **self._faults.current()}

    @property
    def delays(self) -> Mapping[str, Delay]:
        """How far behind the probes and the outboxes are, by the name of the queue.

        The database cannot tell: a look that waits here has been claimed, and so seems under way.
        """
        now, looks = self.ctx.clock.steady(), self._looks_since.values()
        delays = {"probes": Delay(now - min(looks, default=now), len(looks))}
        for platform, outbox in self._outboxes.items():
            if failure := outbox.failure:
                why = f"The last try failed: {failure.why}"
                delays[f"{platform} outbox"] = Delay(now - failure.since, why=why)
        return delays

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
                for outbox in self._outboxes.values():
                    await outbox.idle()
        for task in self._delivering:
            task.cancel()
        await asyncio.gather(*self._working, *self._delivering, return_exceptions=True)
        await db.membership.leave()

    def _delivery(self) -> Iterator[_Work]:
        membership = self.ctx.db.membership
        yield self._keep_alive("lease", partial(membership.keep, self.ctx.host))
        for platform, outbox in self._outboxes.items():
            name = f"{platform} outbox"
            yield membership.exclusively(name, partial(self._keep_alive, name, outbox.run))

    def _work(self) -> Iterator[_Work]:
        ctx, exclusively = self.ctx, self.ctx.db.membership.exclusively
        everywhere: dict[str, Duty] = {
            "takeover": partial(take_over, ctx),
            "timers": partial(run_timers, ctx, self._caught_up, self._faults.check_clock),
            "turns": self._dispatch,
            "probes": partial(run_probes, self.ctx, self._looks_since),
            "budgets": partial(run_budgets, ctx),
            "retention": partial(run_retention, ctx),
            "catch-up": self._catch_up,
            "recovery": self._faults.await_recovery,
        }
        if ctx.db.shared:
            everywhere["uploads"] = self._share_uploads
        for name, duty in everywhere.items():
            yield self._keep_alive(name, duty)
        jobs = partial(self._keep_alive, "jobs", partial(monitor_jobs, ctx))
        yield exclusively(f"jobs of {ctx.host}", jobs)
        for platform, inbox in self.inboxes.items():
            name = f"{platform} bridge"
            listen = partial(self._keep_alive, name, partial(self._listen, platform))
            if platform in ctx.single_connection:
                yield exclusively(name, listen, partial(inbox.ready, STANDING_BY))
            else:
                yield listen()

    async def _dispatch(self) -> None:
        await self.ctx.db.write(partial(startup.prepare, self.ctx))
        await Dispatcher(self.ctx, self._caught_up, self.scope).run()

    async def _share_uploads(self) -> None:
        await uploads.share_earlier(self.ctx)
        await asyncio.Future()  # a duty that returns is run again

    async def _catch_up(self) -> None:
        """Hold overdue work back until the bridges have caught up, as they may bring a stop."""
        clock, db = self.ctx.clock, self.ctx.db
        while True:
            self._missed.clear()
            await self._faults.until_database_works()
            deadline = clock.steady() + _CATCH_UP
            for inbox in self.inboxes.values():
                await clock.wait(inbox.caught_up, max(0, deadline - clock.steady()))
            if not self._missed.is_set():
                self._caught_up.set()
                db.signals.rescan()  # for the turns that had to wait
                await self._missed.wait()

    async def _listen(self, platform: str) -> None:
        """Run a bridge. If an event could not be stored, restart it, so that it catches up."""
        inbox = self.inboxes[platform]
        if inbox.health.detail == STANDING_BY:
            inbox.trouble("taking over from another node")
        while True:
            inbox.missed.clear()
            try:
                await until_first(self.ctx.bridges[platform].listen(inbox), self._recovery(inbox))
            except Exception as error:
                inbox.trouble(str(error) or repr(error))
                raise
            if not inbox.missed.is_set():
                return

    async def _recovery(self, inbox: PlatformInbox) -> None:
        await inbox.missed.wait()
        self._caught_up.clear()
        inbox.caught_up.clear()
        self._missed.set()
        await self._faults.until_database_works()

    async def _keep_alive(self, name: str, duty: Duty) -> None:
        clock, failures = self.ctx.clock, 0
        while True:
            began, pause = clock.steady(), 1.0
            try:
                await duty()
            except Exception as error:
                log_failure(f"The {name} task", error)
                # A storage error is already shown as the database's fault.
                if not isinstance(error, StorageError):
                    self._faults.note(name, str(error) or repr(error))
                failures = failures + 1 if clock.steady() - began < SHOWN_FOR else 1
                pause = pause_after(error, failures)
            await clock.sleep(pause)
