"""Taking over what a node that is gone has left: its turns, and the waits on its host's jobs."""

from functools import partial

from core import wording
from core.actions.jobs import record_exit
from core.jobs import lifecycle as jobs
from core.model import asks, turn_queue
from core.model.context import Context
from core.model.conversation import Conversation, lock
from core.parsing.durations import say_duration
from core.ports.jobs import Exit
from core.runtime.timers import sleep_until
from storage.states import AskStatus, JobStatus
from storage.tables import Job, Node
from storage.transaction import Transaction

TELL_AFTER = 120.0  # longer than a restart or a reboot takes
GIVE_UP_AFTER = 86400.0


async def take_over(ctx: Context) -> None:
    with ctx.db.signals.watching("nodes") as changed:
        while True:
            changed.clear()
            await ctx.db.write(partial(_requeue_orphans, ctx))
            look = _follow_hosts if ctx.db.shared else _adopt_jobs
            await sleep_until(ctx.clock, await ctx.db.write(partial(look, ctx)), changed)


def _requeue_orphans(ctx: Context, tx: Transaction) -> None:
    found = {turn.conversation_id for turn in tx.turns.orphaned(ctx.node)}
    tx.lock_all(found)
    for turn in tx.turns.orphaned(ctx.node) if found else ():  # again, now that they are locked
        if turn.conversation_id in found:
            here = lock(ctx, tx, turn.conversation_id)
            turn_queue.requeue(here, turn)
            for asked in tx.asks.of_turn(turn.id):
                if asked.status == AskStatus.OPEN and not asked.call:
                    asks.lapse(here, asked, "This has lapsed: Checkback restarted.")


def _adopt_jobs(ctx: Context, tx: Transaction) -> float | None:
    """With SQLite there is one host, whatever it was called when the job began."""
    for job in tx.jobs.away_from([ctx.host]):
        job.host = ctx.host
        jobs.regain_touch(ctx, tx, job)
        tx.signal("jobs", job.id)
    return None


def _follow_hosts(ctx: Context, tx: Transaction) -> float | None:
    """Returns when to look again."""
    hosts = {ctx.host, *(node.host for node in tx.every(Node))}
    moments = []
    for job in tx.jobs.away_from(hosts):
        row = tx.lock(job.conversation_id)
        if job.status == JobStatus.ENDED:
            continue
        if job.host in hosts:
            jobs.regain_touch(ctx, tx, job)
        elif moment := _away(ctx, tx, Conversation(ctx, tx, row) if row else None, job):
            moments.append(moment)
    return min(moments, default=None)


def _away(ctx: Context, tx: Transaction, here: Conversation | None, job: Job) -> float | None:
    now = ctx.clock.now()
    since = job.away_since or now
    if job.away_since is None:
        jobs.lose_touch(ctx, tx, job)
    if now < since + TELL_AFTER:
        return since + TELL_AFTER
    if now >= since + GIVE_UP_AFTER:
        record_exit(ctx, job, Exit(now), job.tail, tx)
        return None
    if here and job.status == JobStatus.UNREACHABLE and not (job.away_reported or job.unwatched):
        job.away_reported = True
        here.notice(
            f"⚠️ I have lost touch with the machine that runs {wording.code(job.command)}. The job "
            "may still be running, and I will follow it again when the machine is back. After "
            f"{say_duration(GIVE_UP_AFTER)} I will report it as lost.",
            ping=[job.requester_id],
            subject_id=job.id,
        )
    return since + GIVE_UP_AFTER
