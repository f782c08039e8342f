"""What became of a wait, a job or a schedule, from the log of transitions."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.api.operations import find_by_id
from core.errors import NotFound
from core.jobs import reports
from core.model import audit, pauses, people, usage_words
from core.model.cost_views import Spent
from core.model.views import iso
from storage.queries.charges import Selection
from storage.states import ScheduleStatus, WaitStatus
from storage.tables import ConversationRow, Job, Schedule, Transition, Wait
from storage.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Explanation:
    what: str
    whose: str
    state: str
    steps: Sequence[Transition]
    started: str  # by whom, and with whose approval
    cost: str


def explain(tx: Transaction, subject_id: str, now: float) -> Explanation:
    steps = tx.transitions.of(subject_id)
    accounts = _started(tx, subject_id), _cost(tx, subject_id)
    row = find_by_id(tx, subject_id)
    if row is None:
        if not steps:
            raise NotFound(f"There is no check-in, job or schedule {subject_id}.")
        return Explanation(
            subject_id, "not known", "deleted with its conversation", steps, *accounts
        )
    conversation = tx.get(ConversationRow, row.conversation_id)
    where = f"on {conversation.platform}" if conversation else "in a deleted conversation"
    whose = f"{people.name_of(tx, row.requester_id)} {where} ({row.conversation_id})"
    what, state = _describe(row, now)
    return Explanation(what, whose, state, steps, *accounts)


def _started(tx: Transaction, subject_id: str) -> str:
    found = tx.audit.latest(
        1, subject_id=subject_id, actions=("run", "watch", "expect", "schedule")
    )
    return ", ".join(filter(None, [audit.who(found[0]), found[0].approval])) if found else ""


def _cost(tx: Transaction, subject_id: str) -> str:
    spent = tx.charges.total(Selection(subject_id=subject_id))
    return usage_words.say_spent(Spent.of(spent)) if spent.turns else ""


def _describe(row: Wait | Job | Schedule, now: float) -> tuple[str, str]:
    if isinstance(row, Job):
        state = reports.describe_state(reports.report(row, now))
        return f"Job {row.id}: {row.command}", f"{state}, on {row.remote or row.host}"
    state = pauses.explain(row.pause_reason) or row.status
    if row.status in (WaitStatus.ARMED, ScheduleStatus.ARMED):
        state = f"armed for {iso(row.due_at)}"
    if isinstance(row, Schedule):
        return f"Schedule {row.id}: {row.text}", state
    return f"Check-in {row.id}: {row.waiting_on}", ": ".join(filter(None, [state, row.ended_why]))
