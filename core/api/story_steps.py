"""A wait's transitions and the messages about it, as the steps of one timeline."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from core.api.story_views import StepKind, StepView
from core.jobs import reports
from core.model import to_view
from storage.states import AskKind, JobStatus, MessageKind, ScheduleStatus, WaitStatus
from storage.tables import Ask, Job, Message, Schedule, Transition, Wait
from storage.transaction import Transaction

_ARMED = re.compile(r"for (\d{4}-\S+): (.*)", re.DOTALL)
_HEIR = re.compile(r"it goes on as (\w+)")
_LONGEST_TEXT = 2000


def of(
    tx: Transaction, rows: Sequence[Wait | Job | Schedule], said: Sequence[Message]
) -> list[StepView]:
    """The steps, oldest first. A message about a change comes after that change."""
    steps: list[StepView] = []
    for row in rows:
        changes = tx.transitions.of(row.id)
        match row:
            case Wait():
                steps += _of_wait(row, changes)
            case Job():
                steps += _of_job(row, changes)
            case Schedule():
                steps += _of_schedule(changes)
    told = (m for m in said if m.kind not in (MessageKind.PERSON, MessageKind.CARD))
    steps += (_of_message(tx, message) for message in told if message.text or message.files)
    return sorted(steps, key=lambda step: step.at)


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]


def without_ids(why: str) -> str:
    return _HEIR.sub("it goes on under another name", why)


def _step(
    change: Transition, kind: StepKind, title: str, why: str = "", **more: object
) -> StepView:
    facts = {"at": change.at, "kind": kind, "title": title, "detail": sentence(why)}
    return StepView.model_validate(facts | more)


def _of_wait(wait: Wait, changes: Sequence[Transition]) -> Iterator[StepView]:
    before = None
    for change in changes:
        step, why = partial(_step, change), change.why
        if why.startswith("taken over by"):
            yield step("note", sentence(why))
        elif armed := change.status == WaitStatus.ARMED and _ARMED.fullmatch(why):
            if before == WaitStatus.PAUSED:
                yield step("resume", "Carried on", armed[2])
            else:
                title = "Next look set" if wait.kind == "check_in" else "Deadline set"
                yield step("armed", title, armed[2], due_at=armed[1])
        elif change.status == WaitStatus.LOOKING:
            yield step("look", "The agent looked")
        elif change.status == WaitStatus.PAUSED:
            yield step("pause", sentence(why) or "Paused")
        elif change.status == WaitStatus.ENDED and why != "its job ended":
            heir = _HEIR.fullmatch(why)
            yield step("end", "The wait ended", without_ids(why), heir_id=heir and heir[1])
        elif change.status != WaitStatus.ENDED and why != "came due":
            yield step("note", sentence(why))
        before = change.status


def _of_job(job: Job, changes: Sequence[Transition]) -> Iterator[StepView]:
    for change in changes:
        step = partial(_step, change)
        if change.status == JobStatus.ENDED:
            yield step(
                "end", "The job ended", reports.describe_state(reports.report(job, change.at))
            )
        elif change.status == JobStatus.UNREACHABLE:
            yield step("pause", "Out of reach", change.why)
        elif change.status == JobStatus.STOPPING:
            yield step("note", sentence(change.why))
        elif change.why == "started":
            yield step(
                "start", f"The job started on {job.remote}" if job.remote else "The job started"
            )
        else:
            yield step("resume", "In reach again")


def _of_schedule(changes: Sequence[Transition]) -> Iterator[StepView]:
    kinds: dict[str, StepKind] = {"created": "start", "came due": "look"}
    for change in changes:
        if change.status == ScheduleStatus.CANCELLED:
            yield _step(change, "end", "Cancelled", change.why)
        else:
            kind: StepKind = "pause" if change.status == ScheduleStatus.PAUSED else "note"
            yield _step(change, kinds.get(change.why, kind), sentence(change.why))


def _of_message(tx: Transaction, message: Message) -> StepView:
    kind: StepKind = "message"
    title = message.author_name or message.author_id or "Checkback"
    if message.kind == MessageKind.ASK:
        ask = tx.get(Ask, message.subject_id) if message.subject_id else None
        is_approval = ask is not None and ask.kind == AskKind.APPROVAL
        kind, title = ("approval", "Approval asked") if is_approval else ("question", "Question")
    glance = to_view.glance(message)
    text = glance.summary if glance else message.text
    pinged = ", ".join(name for _, name in message.pings)
    return StepView(
        at=message.created_at,
        kind=kind,
        title=title,
        detail=pinged and f"Pinged {pinged}",
        text=text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…",
        label=message.label,
        message_id=message.number,
    )
