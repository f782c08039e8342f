"""Posting a job's exit or a watch's finding without the agent, which cannot or will not."""

from core import wording
from core.jobs import reports
from core.model import agents, followers
from core.model.conversation import Conversation
from core.model.pings import PingReason
from core.waits import lifecycle as waits
from storage.states import Cause, EndReason, MessageKind, WaitStatus
from storage.tables import Job, Turn, Wait


def is_news(turn: Turn) -> bool:
    """Whether a job's exit or a watch's finding woke the turn."""
    return turn.cause in (Cause.JOB, Cause.WATCH)


def is_bad(here: Conversation, turn: Turn) -> bool:
    job = here.find(Job, turn.job_id) if turn.cause == Cause.JOB else None
    failed = job is not None and reports.succeeded(reports.report(job, here.now)) is False
    return turn.bad_news or failed


def headline(here: Conversation, turn: Turn) -> str:
    """One line on the exit or finding that woke the turn. It is empty for other turns."""
    if not is_news(turn):
        return ""
    if job := here.find(Job, turn.job_id):
        return reports.describe_exit(reports.report(job, here.now)).partition("\n")[0]
    sentence = wording.shorten(turn.text.partition("\n")[0], 300)
    return f"{'❌' if turn.bad_news else '✅'} {wording.escape(sentence)}"


def report(here: Conversation, turn: Turn, *, ping: bool) -> bool:
    """Post the exit or finding that woke the turn, once. False if there was neither."""
    if is_news(turn) and not turn.reported:
        turn.reported = True
        if job := here.find(Job, turn.job_id):
            post_exit(here, job, ping=ping)
        else:
            _post_finding(here, turn, ping=ping)
    return turn.reported


def post_exit(here: Conversation, job: Job, *, ping: bool) -> None:
    end_waits_on(here, job)
    ended = reports.report(job, here.now)
    here.post(
        MessageKind.REPLY,
        reports.describe_exit(ended),
        ping=followers.to_ping(here, job) if ping else [],
        reason=PingReason.GOOD_NEWS if reports.succeeded(ended) else PingReason.TROUBLE,
        buttons=[*reports.leftover_buttons(job), *reports.log_buttons(job)],
        subject_id=job.id,
        author=agents.author(here, job.agent_id),
    )


def end_waits_on(here: Conversation, job: Job) -> None:
    for wait in waits.on_job(here, job.id):
        followers.pass_on(wait, job)
        waits.end(here, wait, EndReason.JOB_ENDED, "its job ended")


def _post_finding(here: Conversation, turn: Turn, *, ping: bool) -> None:
    watch = here.find(Wait, turn.wait_id)
    if watch and watch.status != WaitStatus.ENDED and watch.finding is not None:
        waits.end(here, watch, EndReason.REPORTED, "its finding was posted")
    here.post(
        MessageKind.REPLY,
        f"{'❌' if turn.bad_news else '✅'} {wording.finding(turn.text)}",
        ping=followers.to_ping(here, turn) if ping else [],
        reason=PingReason.TROUBLE if turn.bad_news else PingReason.GOOD_NEWS,
        subject_id=turn.wait_id,
        author=agents.author(here, turn.agent_id),
    )
