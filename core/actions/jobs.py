"""Starting and killing a job, and what its exit sets going."""

from collections.abc import Mapping
from pathlib import Path

from core import wording
from core.actions import news
from core.actions.common import acted, confirm, require_operator, require_requester
from core.errors import Refused
from core.jobs import lifecycle, reports
from core.model import agents, audit, turn_queue
from core.model.actor import Actor, Approval, Delegation
from core.model.context import Context
from core.model.conversation import Conversation
from core.ports.jobs import Exit
from core.ports.remotes import Remote
from core.waits import lifecycle as waits
from storage.states import Cause, EndReason, JobEnd, JobStatus, Stopped
from storage.tables import Job, Turn
from storage.transaction import Transaction


def start_approved(
    here: Conversation,
    turn: Turn,
    command: str,
    approval: Approval,
    workdir: Path,
    remote: Remote | None,
) -> Job:
    """Start a job for an agent, whose command has been approved."""
    workdir = Path(remote.workdir) if remote else workdir
    job = lifecycle.begin(here, Delegation.of(turn), command, workdir, {}, remote)
    job.turn_id, job.unwatched = turn.id, turn.stopped.everything
    job.arguments = list(approval.arguments)
    _audit(here, Actor.agent(turn), "run", job, approval)
    return job


def bring_out(here: Conversation, job: Job) -> None:
    """Turn a quick command into an ordinary job, which the thread can see."""
    job.inline = False
    lifecycle.announce(here, job)


def leave_inline(here: Conversation, turn: Turn, *, kill: bool) -> None:
    """Kill the quick commands that an ended turn left running, or make ordinary jobs of them."""
    for job in here.tx.jobs.started_in(here.id, turn.id):
        if job.inline and job.status != JobStatus.ENDED:
            if kill:
                lifecycle.stop(here, job, "its turn was stopped")
            else:
                bring_out(here, job)


def start(
    here: Conversation,
    actor: Actor,
    command: str,
    workdir: Path,
    environment: Mapping[str, str],
    remote: Remote | None = None,
) -> Job:
    """Start a job outside any turn. The built-in agent follows it, with its check-ins reset."""
    require_operator(actor, "run commands")
    acted(here, actor)
    delegation = actor.delegate(here.ctx.built_in.id)
    agents.participant(here, delegation.agent_id).check_ins_used = 0
    if not here.row.title:
        here.set_title(command, 80)
    job = lifecycle.begin(here, delegation, command, workdir, environment, remote)
    turn = turn_queue.enqueue(here, Cause.PERSON, delegation, text=f"run {command}", job_id=job.id)
    job.turn_id = job.request_id = turn.id
    _audit(here, actor, "run", job)
    lifecycle.announce(here, job)
    return job


def kill(here: Conversation, actor: Actor, job: Job) -> str:
    require_requester(actor, job.requester_id, "kill a job")
    if job.status == JobStatus.ENDED:
        job = _adopt_leftovers(here, job)
    why = f"stopped by {actor.name}"
    for wait in waits.on_job(here, job.id):
        waits.end(here, wait, EndReason.JOB_ENDED, f"its job was {why}")
        if (look := turn_queue.running(here)) and look.wait_id == wait.id and not actor.turn:
            look.stopped |= Stopped(subjects=(wait.waiting_on,))
    lifecycle.stop(here, job, why)
    _audit(here, actor, "kill", job)
    said = f"Stopped the job {reports.named(job)}."
    if job.sent and job.away_since:
        said = f"The job {reports.named(job)} is out of reach. It is stopped once I get through."
    return said if actor.turn else confirm(here, actor, said)


def follow_leftovers(here: Conversation, actor: Actor, job: Job) -> str:
    require_requester(actor, job.requester_id, "follow a job")
    follower = _adopt_leftovers(here, job)
    said = f"I will say when what {reports.named(job)} left running has ended."
    return confirm(here, actor, said, [reports.kill_button(follower)])


def _audit(
    here: Conversation, actor: Actor, action: str, job: Job, approval: Approval | None = None
) -> None:
    audit.record(here, actor, action, audit.on_host(job.command, job.remote), job.id, approval)


def _adopt_leftovers(here: Conversation, job: Job) -> Job:
    """Make a new job of the processes that an ended job left running."""
    if not job.left_running:
        raise Refused(f"The job “{wording.shorten(job.command, 80)}” has already ended.")
    job.left_running = 0
    here.remove_buttons(lambda _, button: job.id in button.action)
    follower = lifecycle.begin(here, Delegation.of(job), job.command, Path(job.workdir), {})
    follower.leftovers_of, follower.host, follower.launched = job.id, job.host, True
    follower.remote, follower.sent = job.remote, job.sent
    follower.started_at, follower.outlook = job.started_at, {}
    lifecycle.announce(here, follower)
    return follower


def record_exit(ctx: Context, known: Job, exit: Exit, tail: str, tx: Transaction) -> None:
    row = tx.lock(known.conversation_id)
    job = tx.get(Job, known.id)
    if job is None or job.status == JobStatus.ENDED:
        return
    lifecycle.end(ctx, tx, job, exit, tail)
    if row is None or job.inline:
        return
    here = Conversation(ctx, tx, row)
    lifecycle.announce(here, job)
    here.end_escalation(job.id)  # it is neither stalled nor out of reach any more
    here.remove_buttons(lambda _, button: job.id in button.action)
    if row.archived or row.gone or job.end_reason == JobEnd.KILLED:
        news.post_exit(here, job, ping=False)
        return
    news.end_waits_on(here, job)
    stopped = Stopped(everything=job.unwatched)
    turn = turn_queue.enqueue(here, Cause.JOB, Delegation.of(job), job_id=job.id, stopped=stopped)
    if job.left_running:  # the offer to follow them must not depend on a model
        news.report(here, turn, ping=True)
