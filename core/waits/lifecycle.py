"""The states of a wait. Nothing else changes one. `docs/architecture.md` has the diagram."""

from collections.abc import Sequence

from core.model import limits, pauses, turn_queue
from core.model.actor import Delegation
from core.model.conversation import Conversation
from core.model.lifecycle import Lifecycle
from core.model.views import iso
from core.waits import cards
from storage.columns import new_id
from storage.states import Cause, EndReason, PauseReason
from storage.states import WaitStatus as Status
from storage.tables import Turn, Wait

LIFECYCLE = Lifecycle(
    "wait",
    {
        Status.ARMED: {Status.ARMED, Status.QUEUED, Status.PAUSED, Status.ENDED},
        Status.QUEUED: {Status.ARMED, Status.LOOKING, Status.PAUSED, Status.ENDED},
        Status.LOOKING: {Status.ARMED, Status.QUEUED, Status.PAUSED, Status.ENDED},
        Status.PAUSED: {Status.ARMED, Status.QUEUED, Status.ENDED},
    },
)


def open_waits(here: Conversation) -> Sequence[Wait]:
    """The waits that have not ended, soonest first."""
    return here.tx.waits.open_in(here.id)


def upcoming(here: Conversation, agent_id: str) -> list[Wait]:
    """The agent's open waits, except the one that it is looking at now."""
    return [w for w in open_waits(here) if w.agent_id == agent_id and w.status != Status.LOOKING]


def on_job(here: Conversation, job_id: str) -> list[Wait]:
    """The open check-ins that are tied to this job."""
    return [wait for wait in open_waits(here) if wait.job_id == job_id]


def woke(here: Conversation, turn: Turn, status: Status) -> Wait | None:
    """The wait that woke this turn, if it is in this status."""
    wait = here.find(Wait, turn.wait_id)
    return wait if wait and wait.status == status else None


def begin(
    here: Conversation,
    kind: str,
    delegation: Delegation,
    waiting_on: str,
    reason: str,
    due_at: float,
) -> Wait:
    limits.require_below_wait_limit(here, delegation.requester_id)
    wait = Wait(
        id=new_id("c"),
        conversation_id=here.id,
        kind=kind,
        agent_id=delegation.agent_id,
        requester_id=delegation.requester_id,
        operator=delegation.operator,
        followers=delegation.followers,
        request_id=delegation.request_id,
        extended_until=delegation.extended_until,
        waiting_on=waiting_on,
        reason=reason,
        due_at=due_at,
        created_at=here.now,
        armed_at=here.now,
    )
    arm(here, here.tx.add(wait), due_at, reason)
    return wait


def arm(here: Conversation, wait: Wait, due_at: float, why: str) -> None:
    _withdraw_turns(here, wait)
    wait.due_at, wait.armed_at, wait.probe_is_last = due_at, here.now, False
    here.tx.signal("timers")
    _move(here, wait, Status.ARMED, f"for {iso(due_at)}: {why}")


def move_deadline(here: Conversation, wait: Wait, due_at: float) -> None:
    """Change an armed wait's due time. This is too routine to be logged as a transition."""
    wait.due_at, wait.armed_at = due_at, here.now
    here.tx.signal("timers")
    show_change(here, wait)


def wake(here: Conversation, wait: Wait, cause: Cause, why: str) -> Turn:
    """Queue a turn in which the agent looks."""
    queue(here, wait, why)
    return turn_queue.enqueue(
        here,
        cause,
        Delegation.of(wait),
        wait_id=wait.id,
        job_id=wait.job_id,
        due_at=wait.due_at if cause == Cause.CHECK_IN else None,
        text=wait.finding or "",
        bad_news=wait.bad_news,
    )


def report(here: Conversation, wait: Wait, finding: str, *, bad_news: bool) -> None:
    """Store what a watch or a callback has found, and wake the agent to report it."""
    wait.finding, wait.bad_news, wait.due_at = finding, bad_news, here.now
    wake(here, wait, Cause.WATCH, finding.partition("\n")[0])


def queue(here: Conversation, wait: Wait, why: str) -> None:
    """Mark the wait as queued. The caller has to queue its turn."""
    _withdraw_turns(here, wait)
    wait.probe_at = None
    _move(here, wait, Status.QUEUED, why)


def start_looking(here: Conversation, wait: Wait, turn: Turn) -> None:
    wait.looks += 1
    _move(here, wait, Status.LOOKING, f"turn {turn.id}")


def pause(here: Conversation, wait: Wait, reason: PauseReason, detail: str = "") -> None:
    _withdraw_turns(here, wait)
    why = ": ".join(filter(None, [pauses.explain(reason), detail]))
    _move(here, wait, Status.PAUSED, why, pause_reason=reason)


def pause_and_retry(
    here: Conversation, wait: Wait, reason: PauseReason, retry_at: float, detail: str = ""
) -> None:
    wait.due_at = retry_at
    here.tx.signal("timers")
    pause(here, wait, reason, detail)


def resume(here: Conversation, why: str, *reasons: PauseReason) -> None:
    """Arm the waits that were paused for one of these reasons, so that they come due now."""
    for wait in open_waits(here):
        if wait.pause_reason in reasons:
            if wait.pause_reason == PauseReason.MODEL_ERROR:
                wait.failing_since = None  # it gets another day of tries
            arm(here, wait, min(wait.due_at, here.now), why)


def end(here: Conversation, wait: Wait, reason: EndReason, why: str) -> None:
    """End the wait. The caller has to tell the thread."""
    _withdraw_turns(here, wait, even_begun=True)
    wait.probe_at, wait.ended_at, wait.ended_why = None, here.now, why
    _move(here, wait, Status.ENDED, why, end_reason=reason)


def show_progress(here: Conversation, wait: Wait, fraction: float | None, evidence: str) -> None:
    if (wait.fraction, wait.evidence) != (fraction, evidence):
        wait.fraction, wait.evidence = fraction, evidence
        show_change(here, wait)


def show_change(here: Conversation, wait: Wait) -> None:
    _announce(here, wait)
    cards.refresh(here, wait)


def _move(
    here: Conversation,
    wait: Wait,
    status: Status,
    why: str,
    *,
    pause_reason: PauseReason | None = None,
    end_reason: EndReason | None = None,
) -> None:
    LIFECYCLE.require(wait.status, status)
    wait.status, wait.pause_reason, wait.end_reason = status, pause_reason, end_reason
    here.tx.record(wait.id, status, why, here.now)
    _announce(here, wait)
    if status == Status.ENDED:
        cards.remove_with_buttons(here, wait)
    elif status not in (Status.QUEUED, Status.LOOKING):  # those are too brief to be worth an edit
        cards.refresh(here, wait)


def _announce(here: Conversation, wait: Wait) -> None:
    here.emit("chat.check_in.changed", agent_id=wait.agent_id, check_in_id=wait.id)


def _withdraw_turns(here: Conversation, wait: Wait, *, even_begun: bool = False) -> None:
    """Take the wait's turns out of the queue.

    A turn that a crash cut off is in the queue again, and still owes its reply. It stays unless
    `even_begun` is set.
    """
    turn_queue.withdraw(
        here, lambda t: t.wait_id == wait.id and not t.reported and (even_begun or not t.claims)
    )
