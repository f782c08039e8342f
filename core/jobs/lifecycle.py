"""The states of a job. Nothing else changes one."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from core.errors import OverLimit, Refused
from core.model import worktrees
from core.model.actor import Delegation
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.estimates import outlook_from
from core.model.lifecycle import Lifecycle
from core.model.views import JobView
from core.ports.jobs import Exit
from core.ports.remotes import Remote
from storage.columns import new_id
from storage.states import JobEnd
from storage.states import JobStatus as Status
from storage.tables import Job
from storage.transaction import Transaction

LIFECYCLE = Lifecycle(
    "job",
    {
        Status.RUNNING: {Status.UNREACHABLE, Status.STOPPING, Status.ENDED},
        Status.UNREACHABLE: {Status.RUNNING, Status.STOPPING, Status.ENDED},
        Status.STOPPING: {Status.STOPPING, Status.ENDED},
    },
)


def begin(
    here: Conversation,
    delegation: Delegation,
    command: str,
    workdir: Path,
    environment: Mapping[str, str],
    remote: Remote | None = None,
) -> Job:
    """Store the job. It is launched from its row, so that a crash in between loses nothing.

    The caller announces it.
    """
    if not command.strip() or "\0" in command:
        raise Refused("A command needs some text, and cannot hold a NUL character.")
    most = here.ctx.rules.max_jobs_per_person
    if here.tx.jobs.count_running(delegation.requester_id) >= most:
        raise OverLimit(f"One person can have {most} jobs running. Stop one first.")
    job = Job(
        id=new_id("j"),
        conversation_id=here.id,
        agent_id=delegation.agent_id,
        requester_id=delegation.requester_id,
        operator=delegation.operator,
        followers=delegation.followers,
        request_id=delegation.request_id,
        command=command,
        workdir=str(workdir),
        environment=here.ctx.secrets.scrub(environment),
        host=here.ctx.host,
        remote=remote.name if remote else None,
        started_at=here.now,
    )
    if earlier := here.tx.durations.of(series(job)):
        job.outlook = asdict(outlook_from(0, None, earlier))
    _record(here.ctx, here.tx, here.tx.add(job), "started")
    return job


def stop(here: Conversation, job: Job, why: str) -> None:
    _move(here.ctx, here.tx, job, Status.STOPPING, why)
    announce(here, job)


# A job outlives a deleted conversation until it has been stopped, so these take no `Conversation`.


def lose_touch(ctx: Context, tx: Transaction, job: Job, why: str) -> None:
    job.away_since = ctx.clock.now()
    if job.status == Status.RUNNING:
        _move(ctx, tx, job, Status.UNREACHABLE, why)
    tx.signal("jobs", job.id)  # so that other nodes try, even if it is being stopped


def regain_touch(ctx: Context, tx: Transaction, job: Job) -> None:
    job.away_since, job.away_reported, job.away_cause = None, False, ""
    if job.status == Status.UNREACHABLE:
        _move(ctx, tx, job, Status.RUNNING, f"{job.remote or job.host} is back")


def end(ctx: Context, tx: Transaction, job: Job, exit: Exit, tail: str) -> None:
    lost = exit.code is None and exit.signal is None and not job.leftovers_of
    asked = job.status == Status.STOPPING
    job.end_reason = JobEnd.KILLED if asked else JobEnd.LOST if lost else JobEnd.EXITED
    job.ended_at, job.exit_code, job.exit_signal, job.tail = exit.at, exit.code, exit.signal, tail
    _move(ctx, tx, job, Status.ENDED, job.end_reason)
    job.left_running = 0 if asked else exit.left_running
    if exit.code == 0 and not (job.inline or job.left_running):
        tx.durations.keep(series(job), exit.at - job.started_at, job.id, exit.at)


def series(job: Job) -> str:
    """A key for the same command in the same place, under which durations can be compared."""
    folder = worktrees.in_repository(job.workdir, job.conversation_id)
    place = f"{job.remote}:{folder}" if job.remote else folder
    words = f"{place}\0{' '.join(job.command.split())}"
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:32]


def announce(here: Conversation, job: Job, *, only_output: bool = False) -> None:
    """Send an event for the job. One that only has new output replaces the last such event."""
    if not job.inline:
        view = JobView.of(job).model_dump(mode="json")
        here.emit("chat.job.changed", job.id if only_output else None, job=view)


def _move(ctx: Context, tx: Transaction, job: Job, status: Status, why: str) -> None:
    LIFECYCLE.require(job.status, status)
    job.status = status
    _record(ctx, tx, job, why)


def _record(ctx: Context, tx: Transaction, job: Job, why: str) -> None:
    tx.record(job.id, job.status, why, ctx.clock.now())
    tx.signal("jobs", job.id)
