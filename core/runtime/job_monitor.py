"""Launches this host's jobs from their rows, follows them, and records how they end."""

import asyncio
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from core.actions import files
from core.actions.jobs import record_exit
from core.api.jobs import UNBUFFERED
from core.errors import Refused
from core.jobs import lifecycle, output, reports
from core.model import curves, followers, worktrees
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.estimates import Tracker
from core.parsing.durations import say_duration
from core.ports.jobs import Exit, JobHost, Outlook, Output
from core.runtime import job_files
from core.runtime.remote_jobs import keep_in_touch
from core.waits import lifecycle as waits
from core.workers import Workers
from storage.states import JobStatus
from storage.tables import Job
from storage.transaction import Transaction

_LOOK_EVERY = 2.0


async def monitor_jobs(ctx: Context) -> None:
    def ours(tx: Transaction) -> list[str]:
        return [*tx.jobs.running_on(ctx.host), *files.logs_asked_of(ctx.host, tx)]

    async with Workers("job", ctx.clock, partial(_monitor, ctx)) as workers:
        await workers.follow(ctx.db.signals, "jobs", partial(ctx.db.read, ours))


async def _monitor(ctx: Context, job_id: str) -> None:
    job = await ctx.db.read(lambda tx: tx.get(Job, job_id))
    if job is None:
        return
    if job.status == JobStatus.ENDED:
        if job.host == ctx.host:
            await job_files.send_log_if_asked(ctx, job)
    elif job.remote:
        await keep_in_touch(ctx, job_id, partial(_see_through, ctx))
    elif job.host == ctx.host:
        await _see_through(ctx, ctx.jobs, job)


async def _see_through(ctx: Context, machine: JobHost, job: Job) -> None:
    # A job that was killed while its host was out of reach must not be launched now.
    if job.remote and job.status == JobStatus.STOPPING:
        await machine.stop(job.leftovers_of or job.id)
    elif not job.launched:
        environment = UNBUFFERED if job.remote else job.environment or ctx.job_environment
        # `exec` passes over the shell's built-ins, and the quotes leave it nothing to read.
        command = f"exec {shlex.join(job.arguments)}" if job.arguments else job.command
        with suppress(Refused):  # then the job fails, and says that its folder is missing
            await worktrees.prepare(ctx, job.conversation_id, Path(job.workdir))
        await machine.launch(job.id, command, Path(job.workdir), environment)
        await ctx.db.write(partial(_mark_launched, job))
    async with asyncio.TaskGroup() as group:
        following = group.create_task(_follow(ctx, machine, job))
        exit = await _exit_of(ctx, machine, job)
        following.cancel()
    await job_files.send_attached(ctx, job)
    await ctx.db.write(partial(record_exit, ctx, job, exit, await output.tail(ctx, job)))


async def _exit_of(ctx: Context, machine: JobHost, job: Job) -> Exit:
    if job.leftovers_of is None:
        return await machine.wait(job.id)
    await machine.wait_for_leftovers(job.leftovers_of)
    return Exit(ctx.clock.now())


async def _follow(ctx: Context, machine: JobHost, job: Job) -> None:
    observer = _Observer(
        ctx, machine, job, await ctx.db.read(lambda tx: tx.durations.of(lifecycle.series(job)))
    )
    with ctx.db.signals.watching("jobs", job.id) as changed:
        changed.set()
        while True:
            # All jobs look at the same moments, so that they share a wake-up and a commit.
            if await ctx.clock.wait(changed, _LOOK_EVERY - ctx.clock.steady() % _LOOK_EVERY):
                changed.clear()
                now = await ctx.db.read(lambda tx: tx.get(Job, job.id))
                if now and now.status == JobStatus.STOPPING:
                    await machine.stop(job.leftovers_of or job.id)
            else:
                await observer.look()


class _Observer:
    """Keeps one job's stored output and outlook fresh. A silent job costs no read of its log."""

    def __init__(self, ctx: Context, machine: JobHost, job: Job, earlier: Sequence[float]) -> None:
        self._ctx, self._machine, self._job = ctx, machine, job
        self._tracker = Tracker(job.started_at, earlier)
        self._has_run_before = bool(earlier)
        self._stamp: object = None
        self._printed = Output("", None)
        self._stored: tuple[str, Outlook | None] | None = None
        self._outlook_at = self._card_at = ctx.clock.steady()

    async def look(self) -> None:
        ctx, job, steady = self._ctx, self._job, self._ctx.clock.steady()
        log_id = job.leftovers_of or job.id
        if (stamp := self._machine.output_stamp(log_id)) != self._stamp:
            self._stamp, self._printed = (
                stamp,
                await self._machine.output(log_id, output.TAIL_CHARS),
            )
        elif steady < self._outlook_at:
            return
        outlook = self._tracker.observe(ctx.clock.now(), self._printed)
        known = outlook.fraction is not None or outlook.seconds_left is not None
        card = known and steady >= self._card_at
        rest_until = steady + _card_interval(ctx.clock.now() - job.started_at)
        self._card_at = rest_until if card else self._card_at
        self._outlook_at = self._card_at if known else rest_until
        # Without any of these it tells only the time gone, which is not worth a write.
        says_something = known or outlook.stalled_for or self._has_run_before
        news = self._printed.text, outlook if says_something else None
        if card or news != self._stored:
            self._stored, tail = news, await output.tail(ctx, job)
            await ctx.db.write(partial(_observe, ctx, job, tail, news[1], card))


def _card_interval(elapsed: float) -> float:
    """The seconds between a card's edits. They grow, as edits use up the rate limit of posts."""
    return min(max(elapsed / 3, 8), 60)


def _mark_launched(known: Job, tx: Transaction) -> None:
    tx.lock(known.conversation_id)
    if job := tx.get(Job, known.id):
        job.launched, job.environment = True, {}


def _observe(
    ctx: Context, known: Job, tail: str, outlook: Outlook | None, card: bool, tx: Transaction
) -> None:
    row = tx.lock(known.conversation_id)
    job = tx.get(Job, known.id)
    if row is None or job is None:
        return
    here = Conversation(ctx, tx, row)
    printed = tail != job.tail
    job.tail, job.outlook = tail, asdict(outlook) if outlook else {}
    if printed:
        lifecycle.announce(here, job, only_output=True)
    if outlook is None:
        return
    curves.note(here, job.id, lifecycle.series(job), job.started_at, outlook)
    for wait in waits.open_waits(here) if card else ():
        if wait.job_id == job.id:
            waits.show_progress(here, wait, *reports.progress(outlook, here.now - job.started_at))
    is_followed = job.status == JobStatus.RUNNING and not (job.unwatched or job.inline)
    if outlook.stalled_for and is_followed and not job.stall_reported:
        job.stall_reported = True
        here.notice(
            f"⚠️ {reports.named(job)} is possibly stalled: it has printed nothing for "
            f"{say_duration(outlook.stalled_for)}.",
            buttons=[reports.kill_button(job)],
            ping=followers.to_ping(here, job),
            subject_id=job.id,
        )
