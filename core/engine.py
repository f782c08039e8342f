"""The engine's background work, kept alive for as long as the service runs."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from core.context import Context
from core.intake.inbox import PlatformInbox
from core.jobs.keeper import keep_jobs
from core.lanes import back_off, log_failure
from core.outbox.courier import Courier
from core.timers import run_timers
from core.turns import claiming
from core.turns.dispatcher import Dispatcher
from core.waits.watcher import run_probes

_CATCH_UP = 5.0
_HEALTHY_AFTER = 60.0


class Engine:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.inboxes = {platform: PlatformInbox(ctx, platform) for platform in ctx.bridges}
        self.faults: dict[str, str] = {}  # background tasks that have died lately, and why
        self._caught_up = asyncio.Event()

    async def run(self) -> None:
        ctx = self.ctx
        await ctx.db.write(lambda tx: claiming.requeue_orphans(ctx, tx, [ctx.node]))
        tasks: dict[str, Callable[[], Awaitable[None]]] = {
            "timers": partial(run_timers, ctx, self._caught_up),
            "turns": Dispatcher(ctx, self._caught_up).run,
            "jobs": partial(keep_jobs, ctx),
            "probes": partial(run_probes, ctx),
        }
        for platform in ctx.bridges:
            tasks[f"{platform} outbox"] = Courier(ctx, platform).run
            tasks[f"{platform} bridge"] = partial(self._listen, platform)
        async with asyncio.TaskGroup() as group:
            group.create_task(self._catch_up())
            for name, work in tasks.items():
                group.create_task(self._keep_alive(name, work), name=name)

    async def _catch_up(self) -> None:
        """A "stop checking" that was written while we were down comes before what is overdue."""
        clock = self.ctx.clock
        deadline = clock.steady() + _CATCH_UP
        for inbox in self.inboxes.values():
            await clock.wait(inbox.caught_up, max(0, deadline - clock.steady()))
        self._caught_up.set()

    async def _listen(self, platform: str) -> None:
        inbox = self.inboxes[platform]
        try:
            await self.ctx.bridges[platform].listen(inbox)
        except Exception as error:
            inbox.trouble(str(error) or repr(error))
            raise

    async def _keep_alive(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        clock, failures = self.ctx.clock, 0
        while True:
            recovering = asyncio.create_task(self._forget_fault(name))
            try:
                await work()
            except Exception as error:
                log_failure(f"The {name} task", error)
                failures = failures + 1 if name in self.faults else 1
                self.faults[name] = self.ctx.secrets.redact(str(error) or repr(error))
            finally:
                recovering.cancel()
            await clock.sleep(back_off(max(failures, 1), longest=_HEALTHY_AFTER))

    async def _forget_fault(self, name: str) -> None:
        if name in self.faults:
            await self.ctx.clock.sleep(_HEALTHY_AFTER)
            del self.faults[name]
