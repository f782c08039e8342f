"""What a schedule does when it comes due."""

from core import wording
from core.model import agents, followers, turn_queue
from core.model.actor import Delegation
from core.model.conversation import Conversation
from core.model.pings import PingReason
from core.ports.bridge import Button
from core.schedules import lifecycle, words
from storage.states import Cause, MessageKind, PauseReason
from storage.tables import Schedule


def fire(here: Conversation, schedule: Schedule) -> None:
    """Post the reminder or queue the work. It fires once, however many runs were missed."""
    if here.is_blocked():
        lifecycle.pause(here, schedule, PauseReason.PLACE_CLOSED)
        return
    if schedule.kind == "words":
        _remind(here, schedule)
    elif not any(turn.schedule_id == schedule.id for turn in turn_queue.unfinished(here)):
        turn_queue.enqueue(
            here,
            Cause.SCHEDULE,
            Delegation.of(schedule),
            text=schedule.text,
            schedule_id=schedule.id,
            due_at=schedule.due_at,
        )
        if lifecycle.is_last_run(here, schedule):
            here.notice(f"This is the last run of {words.subject(schedule)}.")
    if fault := lifecycle.advance(here, schedule):
        here.notice(f"{words.subject(schedule)} will not repeat: {wording.escape(fault)}")


def _remind(here: Conversation, schedule: Schedule) -> None:
    reminder = f"{schedule.id}:{here.row.last_message + 1}"
    last = "This is the last one" if lifecycle.is_last_run(here, schedule) else ""
    late = here.late_label(schedule.due_at, schedule.requester_id)
    asked_by = words.asked_by(here, schedule)
    here.post(
        MessageKind.REMINDER,
        f"⏰ {wording.escape(schedule.text)}" + (f" ({asked_by})" if asked_by else ""),
        ping=followers.to_ping(here, schedule),
        reason=PingReason.OTHER,
        buttons=[Button("Snooze", f"again:{reminder}"), Button("Done", f"done:{reminder}")],
        label=" · ".join(filter(None, [late, last])),
        subject_id=schedule.id,
        author=agents.author(here, schedule.agent_id),
    )
