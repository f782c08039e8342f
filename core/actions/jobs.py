"""Starting and killing a job, and what its exit sets going."""

from collections.abc import Mapping
from pathlib import Path

from core import wording
from core.actions import news
from core.actions.common import acted, confirm, require_operator, require_requester
from core.errors import Refused
from core.jobs import lifecycle
from core.model import agents, turn_queue
from core.model.actor import Actor, Delegation
from core.model.context import Context
from core.model.conversation import Conversation
from core.ports.jobs import Exit
from core.waits import lifecycle as waits
from storage.states import Cause, EndReason, JobEnd, JobStatus, Stopped
from storage.tables import Job, Turn
from storage.transaction import Transaction


def start_approved(here: Conversation, turn: Turn, command: str, workdir: Path) -> Job:
    """For an agent, once the command has been approved."""
    job = lifecycle.begin(here, Delegation.of(turn), command, workdir, {})
    job.turn_id, job.unwatched = turn.id, turn.stopped.everything
    return job


def start(
    here: Conversation, actor: Actor, command: str, workdir: Path, environment: Mapping[str, str]
) -> Job:
    """From outside a turn. The built-in agent follows it, with a fresh count of check-ins."""
    require_operator(actor, "run commands")
    acted(here, actor)
    delegation = actor.delegate(here.ctx.built_in.id)
    agents.participant(here, delegation.agent_id).check_ins_used = 0
    if not here.row.title:
        here.set_title(command, 80)
    job = lifecycle.begin(here, delegation, command, workdir, environment)
    turn = turn_queue.enqueue(here, Cause.PERSON, delegation, text=f"run {command}", job_id=job.id)
    job.turn_id = job.request_id = turn.id
    return job


def kill(here: Conversation, actor: Actor, job: Job) -> str:
    require_requester(actor, job.requester_id, "kill a job")
    if job.status == JobStatus.ENDED:
        raise Refused(f"The job {wording.code(job.command)} has already ended.")
    why = f"stopped by {actor.name}"
    for wait in waits.open_waits(here):
        if wait.job_id == job.id:
            waits.end(here, wait, EndReason.JOB_ENDED, f"its job was {why}")
            if (look := turn_queue.running(here)) and look.wait_id == wait.id and not actor.turn:
                look.stopped |= Stopped(subjects=(wait.waiting_on,))
    lifecycle.stop(here, job, why)
    said = f"Stopped the job {wording.code(job.command)}."
    return said if actor.turn else confirm(here, actor, said)


def record_exit(ctx: Context, known: Job, exit: Exit, tail: str, tx: Transaction) -> None:
    row = tx.lock(known.conversation_id)
    job = tx.get(Job, known.id)
    if job is None or job.status == JobStatus.ENDED:
        return
    lifecycle.end(ctx, tx, job, exit, tail)
    if row is None:
        return
    here = Conversation(ctx, tx, row)
    lifecycle.announce(here, job)
    if row.archived or row.gone or job.end_reason == JobEnd.KILLED:
        news.post_exit(here, job, ping=False)
        return
    news.end_waits_on(here, job)
    stopped = Stopped(everything=job.unwatched)
    turn_queue.enqueue(here, Cause.JOB, Delegation.of(job), job_id=job.id, stopped=stopped)
