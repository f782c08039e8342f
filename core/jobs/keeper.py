"""Launches this host's jobs from their rows, follows them, and records how they end."""

import asyncio
from dataclasses import asdict
from functools import partial
from pathlib import Path

from sqlmodel import col, select

from core import wording
from core.jobs import records, reports
from core.model.context import Context
from core.model.conversation import Room
from core.model.estimates import Tracker
from core.parsing.durations import say_duration
from core.ports.jobs import Exit, Outlook
from core.waits import check_ins
from core.workers import Workers
from storage.tables import Job
from storage.transaction import Transaction

_LOOK_EVERY = 2.0


async def keep_jobs(ctx: Context) -> None:
    ours = select(Job.id).where(Job.host == ctx.host, col(Job.ended_at).is_(None))
    async with Workers("job", ctx.clock, partial(_keep, ctx)) as workers:
        await workers.follow(ctx.db.signals, "jobs", lambda: ctx.db.read(lambda tx: tx.all(ours)))


async def fresh_tail(ctx: Context, job: Job, max_chars: int = reports.TAIL_CHARS) -> str:
    """The output as it is now, or as it was last stored if the job runs on another host."""
    if job.host != ctx.host:
        return job.tail[-max_chars:]
    # Read more than is kept, so that a secret at the cut is still whole when it is looked for.
    output = await ctx.jobs.output(job.id, max_chars + 500)
    return ctx.secrets.redact(output.text)[-max_chars:] or job.tail[-max_chars:]


async def _keep(ctx: Context, job_id: str) -> None:
    job = await ctx.db.read(lambda tx: tx.get(Job, job_id))
    if job is None or job.host != ctx.host or job.ended_at is not None:
        return
    if not job.launched:
        environment = job.environment or ctx.job_environment
        await ctx.jobs.launch(job.id, job.command, Path(job.workdir), environment)
        await ctx.db.write(partial(_mark_launched, job))
    async with asyncio.TaskGroup() as group:
        following = group.create_task(_follow(ctx, job))
        exit = await ctx.jobs.wait(job_id)
        following.cancel()
    await ctx.db.write(partial(finish, ctx, job, exit, await fresh_tail(ctx, job)))


async def _follow(ctx: Context, job: Job) -> None:
    earlier = await ctx.db.read(lambda tx: records.earlier_durations(tx, records.series(job)))
    tracker = Tracker(job.started_at, earlier)
    store_at = card_at = ctx.clock.steady()
    stored_tail = None
    with ctx.db.signals.watching("jobs", job.id) as changed:
        changed.set()
        while True:
            if await ctx.clock.wait(changed, _LOOK_EVERY):
                changed.clear()
                if await ctx.db.read(partial(_is_stopping, job.id)):
                    await ctx.jobs.stop(job.id)
                continue
            output = await ctx.jobs.output(job.id, reports.TAIL_CHARS)
            outlook = tracker.observe(ctx.clock.now(), output)
            steady = ctx.clock.steady()
            known = outlook.fraction is not None or outlook.seconds_left is not None
            card = known and steady >= card_at
            if card or output.text != stored_tail or steady >= store_at:
                tail = await fresh_tail(ctx, job)
                await ctx.db.write(partial(_observe, ctx, job, tail, outlook, card))
                rest_until = steady + _card_interval(ctx.clock.now() - job.started_at)
                store_at, stored_tail = rest_until, output.text
                card_at = rest_until if card else card_at


def _card_interval(elapsed: float) -> float:
    """Ever rarer, since edits share the platform's rate limit with the posts that matter."""
    return min(max(elapsed / 3, 8), 60)


def _is_stopping(job_id: str, tx: Transaction) -> bool:
    return bool(tx.first(select(Job.stopping).where(Job.id == job_id)))


def _mark_launched(known: Job, tx: Transaction) -> None:
    tx.lock(known.conversation_id)
    if job := tx.get(Job, known.id):
        job.launched, job.environment = True, {}


def _observe(
    ctx: Context, known: Job, tail: str, outlook: Outlook, card: bool, tx: Transaction
) -> None:
    conversation = tx.lock(known.conversation_id)
    job = tx.get(Job, known.id)
    if conversation is None or job is None:
        return
    room = Room(ctx, tx, conversation)
    printed = tail != job.tail
    job.tail, job.outlook = tail, asdict(outlook)
    if printed:
        records.announce(room, job)
    if card:
        for wait in records.backstops(room, job):
            check_ins.show_progress(
                room, wait, *reports.progress(outlook, room.now - job.started_at)
            )
    if outlook.stalled_for and not (job.stall_reported or job.unwatched or job.stopping):
        job.stall_reported = True
        room.post(
            "notice",
            f"⚠️ {wording.code(job.command)} is possibly stalled: it has printed nothing for "
            f"{say_duration(outlook.stalled_for)}. To kill it, say "
            f"{room.hint(f'checkin kill {job.id}')}.",
            ping=[job.requester_id],
            subject_id=job.id,
        )


def finish(ctx: Context, known: Job, exit: Exit, tail: str, tx: Transaction) -> None:
    conversation = tx.lock(known.conversation_id)
    job = tx.get(Job, known.id)
    if job is None or job.ended_at is not None:
        return
    if conversation is None:
        job.ended_at = exit.at
    else:
        records.finish(Room(ctx, tx, conversation), job, exit, tail)
