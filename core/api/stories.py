"""The whole story of one wait, job or schedule, while it lasts and afterwards."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from core.actions import callbacks
from core.api import allowances, charts, conversations, files, story_steps
from core.api.forms import Form, Number, PageSize
from core.api.operations import find_by_id, reads
from core.api.story_views import CallbackUrl, EndedWaits, Log, Named, State, Story, WaitSummary
from core.errors import NotFound
from core.jobs import reports
from core.model import followers, pauses, people, to_view
from core.model.context import Context
from core.model.cost_views import Spent
from core.model.views import JobView
from core.schedules import lifecycle as schedules
from storage.folding import for_search
from storage.queries.charges import Selection
from storage.states import EndReason, JobEnd, ScheduleStatus
from storage.tables import CallbackRow, ConversationRow, Job, Schedule, Turn, Wait
from storage.transaction import Transaction

_MOST_STEPS = 500
_MOST_SEARCHED = 2000
_MOST_LOG_CHARS = 10 << 20

_ENDINGS: dict[EndReason | None, State] = {
    EndReason.DONE: "done",
    EndReason.FAILED: "failed",
    EndReason.BLOCKED: "failed",
    EndReason.STOPPED: "stopped",
    EndReason.CANCELLED_BY_AGENT: "stopped",
    EndReason.ARCHIVED: "stopped",
}


class Search(Form):
    q: str = Field("", max_length=200, description="Words of the subject or the command.")
    limit: PageSize = 50
    offset: Number = 0


@dataclass(frozen=True, slots=True)
class _Subject:
    """A job and the check-ins on it are one story, which the latest check-in heads."""

    head: Wait | Job | Schedule
    job: Job | None
    waits: Sequence[Wait]
    conversation: ConversationRow

    @property
    def rows(self) -> list[Wait | Job | Schedule]:
        """In the order in which they began."""
        return [self.job, *self.waits] if self.job else [self.head]


@reads
def show(ctx: Context, tx: Transaction, wait_id: str) -> Story:
    """Show the whole story of a check-in, a job or a schedule, open or ended."""
    subject = _find(tx, wait_id)
    head, job, where = subject.head, subject.job, subject.conversation
    ids = [row.id for row in subject.rows]
    request = _request(tx, subject.rows[0])
    turn_ids = tx.turns.ids_about(where.id, ids, _MOST_STEPS)
    turn_ids += filter(None, [request.id if request else None, job.turn_id if job else None])
    said = tx.messages.latest_about(where.id, ids, turn_ids, _MOST_STEPS + 1)[::-1]
    steps = story_steps.of(tx, subject.rows, said)
    asked = tx.messages.numbered(where.id, request.message_number if request else None)
    began = tx.audit.latest(1, subject_id=ids[0], actions=("run", "watch"))
    is_waiting = isinstance(head, Wait) and head.ended_at is None
    callback = tx.get(CallbackRow, head.id)
    summary = _summary(head, job)
    return Story(
        **dict(summary),
        conversation=conversations.describe(ctx, tx, [where])[0],
        check_in=to_view.check_in(head) if isinstance(head, Wait) and is_waiting else None,
        schedule=(
            to_view.schedule(head)
            if isinstance(head, Schedule) and schedules.is_open(head)
            else None
        ),
        job=JobView.of(job) if job else None,
        requester=_named(tx, head.requester_id),
        request=asked.text if asked else "",
        request_message_id=asked.number if asked else None,
        approval=began[0].approval if began else "",
        agent_id=head.agent_id,
        host=job.remote if job else head.probe.get("remote") if isinstance(head, Wait) else None,
        followers=[_named(tx, who) for who in followers.of(head if is_waiting else job or head)],
        allowances=[a for a in allowances.standing(ctx, tx, where.id) if a.wait_id in ids],
        callback=_url(ctx, callback) if callback and is_waiting else None,
        steps=steps[-_MOST_STEPS:],
        more_steps=len(steps) > _MOST_STEPS,
        chart=charts.of(tx, job or head, succeeded=summary.state == "done"),
        files=files.posted([asked, *said] if asked else said),
        spent=Spent.of(tx.charges.total(Selection(subject_ids=ids))),
        has_log=bool(job or (callback and callback.output)),
    )


async def log(ctx: Context, wait_id: str) -> Log:
    """Read all that is kept of what a wait's job printed, or of what its callback reported."""
    subject = await ctx.db.read(lambda tx: _find(tx, wait_id))
    if (job := subject.job) is None:
        callback = await ctx.db.read(lambda tx: tx.get(CallbackRow, wait_id))
        if callback is None:
            raise NotFound("That wait has no log.")
        return Log(text=callback.output, note="Only the end of what is reported is kept.")
    if job.host != ctx.host:
        return Log(text=job.tail, note=f"This is only the end. The whole log is on {job.host}.")
    printed = await ctx.jobs.output(job.leftovers_of or job.id, _MOST_LOG_CHARS)
    if job.tail and not printed.text:
        return Log(text=job.tail, note="Only the end of this log is still kept.")
    note = "The beginning of this log is no longer kept." if printed.cut else ""
    return Log(text=await asyncio.to_thread(ctx.secrets.redact, printed.text), note=note)


@reads
def ended(_: Context, tx: Transaction, asked: Search) -> EndedWaits:
    """List the check-ins and jobs that have ended, the latest first."""
    words = for_search(asked.q).split()
    until = asked.offset + asked.limit
    most = _MOST_SEARCHED if words else until + 1
    jobs = tx.jobs.latest_ended(most)
    heads = {wait.job_id: wait for wait in tx.waits.on_jobs([job.id for job in jobs])}
    pairs = [(heads.get(job.id, job), job) for job in jobs]
    found = [(_summary(head, job), job.command) for head, job in pairs]
    found += [(_summary(wait, None), "") for wait in tx.waits.latest_ended_without_job(most)]
    matches = [
        summary
        for summary, command in found
        if all(word in for_search(f"{summary.title} {command}") for word in words)
    ]
    matches.sort(key=lambda summary: (summary.ended_at or 0, summary.id), reverse=True)
    return EndedWaits(
        waits=matches[asked.offset : until], next_offset=until if len(matches) > until else None
    )


def _find(tx: Transaction, key: str) -> _Subject:
    row = find_by_id(tx, key)
    conversation = tx.get(ConversationRow, row.conversation_id) if row else None
    if row is None or conversation is None:
        raise NotFound("There is no such check-in, schedule or job.")
    job = tx.get(Job, row.job_id) if isinstance(row, Wait) and row.job_id else None
    job = row if isinstance(row, Job) else job
    waits = tx.waits.on_jobs([job.id]) if job else []
    is_open = isinstance(row, Wait) and row.ended_at is None
    return _Subject(waits[-1] if waits and not is_open else row, job, waits, conversation)


def _request(tx: Transaction, row: Wait | Job | Schedule) -> Turn | None:
    turn_id = row.turn_id if isinstance(row, Schedule) else row.request_id
    return tx.get(Turn, turn_id) if turn_id else None


def _summary(head: Wait | Job | Schedule, job: Job | None) -> WaitSummary:
    state, outcome = _state_and_outcome(head, job)
    match head:
        case Wait():
            kind, title = head.kind, head.waiting_on
            started_at, ended_at = head.created_at, head.ended_at
        case Job():
            kind, title = "job", head.command
            started_at, ended_at = head.started_at, head.ended_at
        case Schedule():
            kind, title = "reminder" if head.kind == "words" else "work", head.text
            started_at, ended_at = head.created_at, None
    return WaitSummary.of(
        head,
        kind="job" if job else kind,
        title=title,
        state=state,
        outcome=story_steps.sentence(outcome),
        started_at=job.started_at if job else started_at,
        ended_at=job.ended_at if job else ended_at,
    )


def _state_and_outcome(head: Wait | Job | Schedule, job: Job | None) -> tuple[State, str]:
    if not isinstance(head, Job) and head.pause_reason:
        return "paused", pauses.explain(head.pause_reason) or ""
    if isinstance(head, Wait) and head.ended_at is None:
        return "open", ""
    if job:
        return _state_of_job(job)
    if isinstance(head, Wait):
        if head.finding is not None and head.end_reason != EndReason.STOPPED:
            return "failed" if head.bad_news else "done", head.finding.partition("\n")[0]
        return _ENDINGS.get(head.end_reason, "ended"), story_steps.without_ids(head.ended_why or "")
    if head.status == ScheduleStatus.ARMED:
        return "open", ""
    return ("ended", "it came due") if head.status == ScheduleStatus.FIRED else ("stopped", "")


def _state_of_job(job: Job) -> tuple[State, str]:
    if job.ended_at is None:
        return "open", f"out of reach: {job.away_cause}" if job.away_cause else ""
    report = reports.report(job, job.ended_at)
    states: dict[bool | None, State] = {True: "done", False: "failed", None: "ended"}
    state = "stopped" if job.end_reason == JobEnd.KILLED else states[reports.succeeded(report)]
    return state, reports.describe_state(report)


def _named(tx: Transaction, person_id: str) -> Named:
    return Named(id=person_id, name=people.name_of(tx, person_id))


def _url(ctx: Context, callback: CallbackRow) -> CallbackUrl:
    warning = callbacks.url_warning(ctx)
    return CallbackUrl.of(callback, url=ctx.listener.callback_url(callback.key), warning=warning)
