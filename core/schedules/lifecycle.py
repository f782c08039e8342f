"""The states of a schedule: words to post, or work to do. Nothing else changes one."""

from collections.abc import Sequence

from core.errors import Refused
from core.model import limits, pauses, turn_queue
from core.model.actor import Delegation
from core.model.conversation import Conversation
from core.model.lifecycle import Lifecycle
from core.parsing.durations import say_duration
from core.parsing.recurrence import after_a_run, next_run_within, shortest_gap
from core.parsing.times import When
from core.schedules import snoozes
from storage.columns import new_id
from storage.states import EndReason, PauseReason
from storage.states import ScheduleStatus as Status
from storage.tables import Schedule, ScheduleKind

LIFECYCLE = Lifecycle(
    "schedule",
    {
        Status.ARMED: {Status.ARMED, Status.PAUSED, Status.FIRED, Status.CANCELLED},
        Status.PAUSED: {Status.ARMED, Status.CANCELLED},
        # A reminder can be snoozed, and the turn for work can meet a limit or be stopped.
        Status.FIRED: {Status.ARMED, Status.PAUSED, Status.CANCELLED},
    },
)


def is_open(schedule: Schedule) -> bool:
    return schedule.status in (Status.ARMED, Status.PAUSED)


def not_begun(here: Conversation) -> list[Schedule]:
    """Work that has fired for the last time, and whose turn is still in the queue."""
    due = (here.find(Schedule, t.schedule_id) for t in turn_queue.queued(here) if not t.claims)
    return [work for work in due if work and work.status == Status.FIRED]


def require_possible(here: Conversation, requester_id: str, whens: Sequence[When]) -> None:
    for when in whens:
        _require_pace(here, when)
    limits.require_below_wait_limit(here, requester_id, adding=len(whens))


def begin(
    here: Conversation,
    delegation: Delegation,
    kind: ScheduleKind,
    text: str,
    when: When,
    turn_id: int | None = None,
) -> Schedule:
    require_possible(here, delegation.requester_id, [when])
    schedule = Schedule(
        id=new_id("s"),
        conversation_id=here.id,
        agent_id=delegation.agent_id,
        requester_id=delegation.requester_id,
        operator=delegation.operator,
        followers=delegation.followers,
        extended_until=delegation.extended_until,
        turn_id=turn_id,
        kind=kind,
        text=text,
        due_at=when.due_at,
        rule=when.rule,
        zone=when.zone,
        created_at=here.now,
    )
    _move(here, here.tx.add(schedule), Status.ARMED, "created")
    return schedule


def arm(here: Conversation, schedule: Schedule, when: When | None, why: str) -> None:
    if when:
        _require_pace(here, when)
        schedule.due_at, schedule.rule, schedule.zone = when.due_at, when.rule, when.zone
    _move(here, schedule, Status.ARMED, why)


def is_last_run(here: Conversation, schedule: Schedule) -> bool:
    """Whether the run that is due is the last of a recurrence with an end."""
    try:
        return bool(schedule.rule) and _next_run(here, schedule) is None
    except Refused:
        return False


def advance(here: Conversation, schedule: Schedule) -> str | None:
    """Move a due schedule on to its next run. Returns the reason if its rule fails to give one."""
    fault = due_at = None
    try:
        due_at = _next_run(here, schedule)
    except Refused as refusal:
        fault = str(refusal)
    if due_at and schedule.rule:
        schedule.due_at, schedule.rule = due_at, after_a_run(schedule.rule)
    _move(here, schedule, Status.ARMED if due_at else Status.FIRED, "came due")
    return fault


def pause(here: Conversation, schedule: Schedule, reason: PauseReason) -> None:
    if schedule.status != Status.PAUSED:
        _move(here, schedule, Status.PAUSED, pauses.explain(reason) or "", pause_reason=reason)


def resume(here: Conversation, why: str, *reasons: PauseReason) -> None:
    """Arm the schedules that were paused for one of these reasons.

    Recurring work skips the runs that it missed at the turn limit. Anything else that is overdue
    fires once.
    """
    for schedule in here.tx.schedules.paused_in(here.id):
        if schedule.pause_reason in reasons:
            skips = schedule.pause_reason == PauseReason.TURN_LIMIT and schedule.due_at <= here.now
            if skips:
                schedule.due_at = _next_run(here, schedule) or schedule.due_at
            _move(here, schedule, Status.ARMED, why)


def cancel(here: Conversation, schedule: Schedule, reason: EndReason, why: str) -> None:
    """The caller tells the thread."""
    turn_queue.withdraw(here, lambda turn: turn.schedule_id == schedule.id and not turn.claims)
    _move(here, schedule, Status.CANCELLED, why, end_reason=reason)
    snoozes.take_back(here, schedule, "cancelled")
    dead = (f"unschedule:{schedule.id}", f"follow_schedule:{schedule.id}")
    here.remove_buttons(lambda _, button: button.action in dead)


def cancel_all(here: Conversation, reason: EndReason, why: str) -> int:
    """In one statement, as there may be very many. The caller announces the change."""
    cancelled = here.tx.schedules.cancel_all_in(here.id, reason)
    for schedule_id in cancelled:
        here.tx.record(schedule_id, Status.CANCELLED, why, here.now)
    here.remove_buttons(
        lambda _, button: button.action.startswith(("unschedule:", "follow_schedule:"))
    )
    snoozes.take_back_all(here)
    return len(cancelled)


def announce(here: Conversation, schedule: Schedule) -> None:
    public_status = pauses.public_status(schedule.status, schedule.pause_reason)
    here.emit("chat.schedule.changed", schedule_id=schedule.id, status=public_status)


def _next_run(here: Conversation, schedule: Schedule) -> float | None:
    rule = schedule.rule
    return next_run_within(rule, schedule.zone, schedule.due_at, here.now) if rule else None


def _require_pace(here: Conversation, when: When) -> None:
    shortest = here.ctx.rules.check_in_min_delay
    if when.rule and shortest_gap(when.rule) < shortest:
        raise Refused(f"A schedule can repeat every {say_duration(shortest)} at the most.")


def _move(
    here: Conversation,
    schedule: Schedule,
    status: Status,
    why: str,
    *,
    pause_reason: PauseReason | None = None,
    end_reason: EndReason | None = None,
) -> None:
    LIFECYCLE.require(schedule.status, status)
    schedule.status, schedule.pause_reason, schedule.end_reason = status, pause_reason, end_reason
    here.tx.record(schedule.id, status, why, here.now)
    announce(here, schedule)
    if status == Status.ARMED:
        here.tx.signal("timers")
