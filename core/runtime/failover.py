"""Taking over what a node that is gone has left: its turns, and its host's jobs and watches."""

from functools import partial

from core.actions.jobs import record_exit
from core.actions.out_of_reach import GIVE_UP_AFTER, tell_when_due
from core.jobs import lifecycle as jobs
from core.model import asks, turn_queue
from core.model.context import Context
from core.model.conversation import Conversation, lock
from core.ports.jobs import Exit
from core.ports.probe import Reading, Verdict
from core.ports.remotes import TELL_AFTER
from core.runtime.timers import sleep_until
from core.waits.watch import Watch
from storage.queries.waits import probes_away_from
from storage.states import AskStatus, JobStatus
from storage.tables import Job, Node
from storage.transaction import Transaction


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
    # The turns are read again, because another node may have taken them before the locks.
    for turn in tx.turns.orphaned(ctx.node) if found else ():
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
        if not job.remote:
            jobs.regain_touch(ctx, tx, job)
        tx.signal("jobs", job.id)
    return None


def _follow_hosts(ctx: Context, tx: Transaction) -> float | None:
    """Returns when to look again."""
    hosts = {ctx.host, *(node.host for node in tx.every(Node))}
    moments = [_tell_of_watches_left(ctx, tx, hosts)]
    for job in tx.jobs.away_from(hosts):
        tx.lock(job.conversation_id)
        if job.status == JobStatus.ENDED:
            continue
        if job.host not in hosts:
            moments.append(_away(ctx, tx, job))
        elif not job.remote:  # a remote job is back only once its own machine answers
            jobs.regain_touch(ctx, tx, job)
    return min(filter(None, moments), default=None)


def _tell_of_watches_left(ctx: Context, tx: Transaction, hosts: set[str]) -> float | None:
    """Mark as broken the watches whose host has no node. Returns when to look again."""
    left = probes_away_from(hosts)
    for row, watch in left.lock_due(tx, ctx.clock.now() - TELL_AFTER):
        why = f"Only {watch.probe_host} can look, and Checkback is not running there."
        reading = Reading(Verdict.BROKEN, why, watch.probe_memory)
        Watch(Conversation(ctx, tx, row), watch).take_reading(reading)
    soonest = left.soonest(tx)
    return soonest and soonest + TELL_AFTER


def _away(ctx: Context, tx: Transaction, job: Job) -> float | None:
    now = ctx.clock.now()
    since = job.away_since or now
    if job.away_since is None:
        jobs.lose_touch(ctx, tx, job, f"no node runs on {job.host}")
    if now < since + TELL_AFTER:
        return since + TELL_AFTER
    if now >= since + GIVE_UP_AFTER and not job.remote:
        record_exit(ctx, job, Exit(now), job.tail, tx)
        return None
    tell_when_due(ctx, tx, job)
    return None if job.remote else since + GIVE_UP_AFTER
