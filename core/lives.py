"""What became of a check-in, a job or a schedule, from the log of transitions."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from core.errors import NotFound
from core.jobs import reports
from core.model import people
from core.model.views import iso
from storage.tables import CheckIn, Conversation, Job, Schedule, Transition
from storage.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Life:
    what: str
    whose: str
    state: str
    steps: Sequence[Transition]


def life_of(tx: Transaction, subject_id: str, now: float) -> Life:
    log = select(Transition).where(Transition.subject_id == subject_id)
    steps = tx.all(log.order_by(col(Transition.id)))
    row = tx.get(CheckIn, subject_id) or tx.get(Job, subject_id) or tx.get(Schedule, subject_id)
    if row is None:
        if not steps:
            raise NotFound(f"There is no check-in, job or schedule {subject_id}.")
        return Life(subject_id, "not known", "deleted with its conversation", steps)
    conversation = tx.get(Conversation, row.conversation_id)
    where = f"on {conversation.platform}" if conversation else "in a deleted conversation"
    whose = f"{people.name_of(tx, row.requester_id)} {where} ({row.conversation_id})"
    what, state = _describe(row, now)
    return Life(what, whose, state, steps)


def _describe(row: CheckIn | Job | Schedule, now: float) -> tuple[str, str]:
    if isinstance(row, Job):
        state = reports.describe_state(reports.report(row, now))
        return f"Job {row.id}: {row.command}", f"{state}, on {row.host}"
    state = f"armed for {iso(row.due_at)}" if row.status == "armed" else row.status
    if isinstance(row, Schedule):
        return f"Schedule {row.id}: {row.text}", state
    return f"Check-in {row.id}: {row.waiting_on}", ": ".join(filter(None, [state, row.ended_why]))
