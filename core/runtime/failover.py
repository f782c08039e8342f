"""Taking over what a node that is gone has left: its turns, and the waits on its host's jobs."""

from functools import partial

from sqlmodel import col, select

from core import wording
from core.jobs import keeper
from core.model.context import Context
from core.model.conversation import Room
from core.parsing.durations import say_duration
from core.ports.jobs import Exit
from core.runtime.timers import sleep_until
from core.turns import claiming
from storage.tables import Job, Node
from storage.transaction import Transaction

TELL_AFTER = 120.0  # longer than a restart or a reboot takes
GIVE_UP_AFTER = 86400.0

_RUNNING = col(Job.ended_at).is_(None)


async def take_over(ctx: Context) -> None:
    with ctx.db.signals.watching("nodes") as changed:
        while True:
            changed.clear()
            await ctx.db.write(partial(claiming.requeue_orphans, ctx))
            look = _follow_hosts if ctx.db.shared else _adopt_jobs
            await sleep_until(ctx.clock, await ctx.db.write(partial(look, ctx)), changed)


def _adopt_jobs(ctx: Context, tx: Transaction) -> float | None:
    """With SQLite there is one host, whatever it was called when the job began."""
    for job in tx.all(select(Job).where(_RUNNING, Job.host != ctx.host)):
        job.host = ctx.host
        tx.signal("jobs", job.id)
    return None


def _follow_hosts(ctx: Context, tx: Transaction) -> float | None:
    """Returns when to look again."""
    hosts = {ctx.host, *tx.all(select(Node.host))}
    affected = col(Job.host).not_in(hosts) | col(Job.away_since).is_not(None)
    moments = []
    for job in tx.all(select(Job).where(_RUNNING, affected).order_by(Job.conversation_id)):
        conversation = tx.lock(job.conversation_id)
        room = Room(ctx, tx, conversation) if conversation else None
        if job.ended_at is not None:
            continue
        if job.host in hosts:
            _back(ctx, tx, job)
        elif moment := _away(ctx, tx, room, job):
            moments.append(moment)
    return min(moments, default=None)


def _back(ctx: Context, tx: Transaction, job: Job) -> None:
    if job.away_since is not None:
        job.away_since, job.away_reported = None, False
        tx.record(job.id, "running", f"{job.host} is back", ctx.clock.now())


def _away(ctx: Context, tx: Transaction, room: Room | None, job: Job) -> float | None:
    now = ctx.clock.now()
    if job.away_since is None:
        job.away_since = now
        tx.record(job.id, "out of reach", f"no node runs on {job.host}", now)
    if now < job.away_since + TELL_AFTER:
        return job.away_since + TELL_AFTER
    if now >= job.away_since + GIVE_UP_AFTER:
        keeper.finish(ctx, job, Exit(now), job.tail, tx)
        return None
    if room and not (job.away_reported or job.unwatched or job.stopping):
        job.away_reported = True
        room.post(
            "notice",
            f"⚠️ I have lost touch with the machine that runs {wording.code(job.command)}. The job "
            "may still be running, and I will follow it again when the machine is back. After "
            f"{say_duration(GIVE_UP_AFTER)} I will report it as lost.",
            ping=[job.requester_id],
            subject_id=job.id,
        )
    return job.away_since + GIVE_UP_AFTER
