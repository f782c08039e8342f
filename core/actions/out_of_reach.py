"""Telling a thread, once, that a job's machine is out of reach, and then that it is back."""

from core import wording
from core.jobs import lifecycle, reports
from core.model import followers
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.pings import PingReason
from core.parsing.durations import say_duration
from core.ports.remotes import TELL_AFTER
from core.waits import lifecycle as waits
from storage.states import JobStatus
from storage.tables import Job
from storage.transaction import Transaction

GIVE_UP_AFTER = 86400.0

_FOR_OTHER_NODES = 20.0  # time for other nodes to try a host that this one cannot reach


def begin(ctx: Context, tx: Transaction, job: Job, why: str) -> None:
    lifecycle.lose_touch(ctx, tx, job, why)
    _show_on_cards(ctx, tx, job, why)  # it replaces the estimate, which would go stale


def tell_when_due(ctx: Context, tx: Transaction, job: Job, fix: str = "") -> None:
    """Tell the thread, once the machine has been away for long enough.

    If the job could not even be started, that is at once, while its requester is still there.
    """
    is_unsent = job.remote and not job.sent
    patience = (_FOR_OTHER_NODES if ctx.db.shared else 0) if is_unsent else TELL_AFTER
    if job.away_since is None or ctx.clock.now() < job.away_since + patience:
        return
    if job.status != JobStatus.UNREACHABLE or job.away_reported or job.unwatched or job.inline:
        return
    if row := tx.lock(job.conversation_id):
        job.away_reported = True
        here = Conversation(ctx, tx, row)
        here.notice(
            f"⚠️ {_trouble(job)} {fix}".rstrip(),
            buttons=[reports.kill_button(job)] if job.remote else [],
            ping=followers.to_ping(here, job),
            subject_id=job.id,
        )


def end(ctx: Context, tx: Transaction, job: Job) -> None:
    if job.away_reported and job.remote and (row := tx.lock(job.conversation_id)):
        said = f"I can reach {wording.escape(job.remote)} again, for {wording.code(job.command)}."
        Conversation(ctx, tx, row).notice(said, reason=PingReason.GOOD_NEWS, subject_id=job.id)
    if job.away_since:
        _show_on_cards(ctx, tx, job, "")
    lifecycle.regain_touch(ctx, tx, job)


def _show_on_cards(ctx: Context, tx: Transaction, job: Job, evidence: str) -> None:
    if row := tx.lock(job.conversation_id):
        here = Conversation(ctx, tx, row)
        for wait in waits.on_job(here, job.id):
            waits.show_progress(here, wait, wait.fraction, evidence)


def _trouble(job: Job) -> str:
    command = wording.code(job.command)
    if job.remote is None:
        return (
            f"I have lost touch with the machine that runs {command}. The job may still be "
            "running, and I will follow it again when the machine is back. After "
            f"{say_duration(GIVE_UP_AFTER)} I will report it as lost."
        )
    trouble = wording.escape(
        f"{job.remote} is out of reach: {job.away_cause or 'no node follows it'}."
    )
    if job.sent:
        return f"{trouble} {command} may still be running there, and I will keep trying."
    return f"{trouble} {command} has not started, and will as soon as I get through."
