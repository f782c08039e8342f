"""Keeping in touch with a job on another machine, from whichever node can reach it."""

from collections.abc import Awaitable, Callable
from functools import partial

from core.actions import out_of_reach
from core.actions.jobs import record_exit
from core.model.context import Context
from core.ports.jobs import Exit, JobHost
from core.ports.remotes import OutOfReach
from core.workers import back_off, caused_by
from storage.states import JobStatus
from storage.tables import Job
from storage.transaction import Transaction

_LONGEST_PAUSE = 60.0


async def keep_in_touch(
    ctx: Context, job_id: str, see_through: Callable[[JobHost, Job], Awaitable[None]]
) -> None:
    """Returns once the job has ended, or another node follows it."""
    failures = 0
    with ctx.db.signals.watching("jobs", job_id) as changed:
        while job := await ctx.db.read(partial(_ours_to_try, ctx, job_id)):
            try:
                if (remote := ctx.remotes.get(job.remote or "")) is None:
                    raise OutOfReach("it is not in agents.toml", "Put it back, and restart.")
                if not _is_called_off(job):
                    await remote.reach(job.leftovers_of or job.id)
                if taken := await ctx.db.write(partial(_take, ctx, job)):
                    failures = 0
                    await see_through(remote, taken)
            except Exception as error:
                if not isinstance(failure := caused_by(error, OutOfReach), OutOfReach):
                    raise
                failures += 1
                changed.clear()
                await ctx.db.write(partial(_note_failure, ctx, job, failure))
                await ctx.clock.wait(changed, back_off(failures, _LONGEST_PAUSE))


def _ours_to_try(ctx: Context, job_id: str, tx: Transaction) -> Job | None:
    """The job, if this node follows it, or may take it over from one that has lost touch."""
    job = tx.get(Job, job_id)
    if job is None or job.status == JobStatus.ENDED:
        return None
    may_take_over = job.away_since is not None and job.remote in ctx.remotes
    return job if job.host == ctx.host or may_take_over else None


def _is_called_off(job: Job) -> bool:
    """Whether the job was stopped before it was sent, so that there is nothing to kill."""
    return job.status == JobStatus.STOPPING and not job.sent


def _take(ctx: Context, known: Job, tx: Transaction) -> Job | None:
    """Make it this node's, now that its machine has answered."""
    tx.lock(known.conversation_id)
    if (job := _ours_to_try(ctx, known.id, tx)) is None:
        return None
    if _is_called_off(job):
        record_exit(ctx, job, Exit(ctx.clock.now()), "", tx)
        return None
    # The time spent waiting for the host does not count as the job's own.
    if job.away_since and not job.sent:
        job.started_at = ctx.clock.now()
    job.host, job.sent = ctx.host, True
    out_of_reach.end(ctx, tx, job)
    return job


def _note_failure(ctx: Context, known: Job, failure: OutOfReach, tx: Transaction) -> None:
    tx.lock(known.conversation_id)
    if (job := _ours_to_try(ctx, known.id, tx)) is None:
        return
    now = ctx.clock.now()
    job.away_cause = failure.cause
    if job.away_since is None:
        out_of_reach.begin(ctx, tx, job, failure.about(job.remote or ""))
    is_overdue = now >= (job.away_since or now) + out_of_reach.GIVE_UP_AFTER
    # Only a job that somebody has killed is ever given up on.
    if _is_called_off(job) or (job.status == JobStatus.STOPPING and is_overdue):
        record_exit(ctx, job, Exit(now), job.tail, tx)
    else:
        out_of_reach.tell_when_due(ctx, tx, job, failure.fix)
