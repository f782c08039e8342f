"""The life of a schedule: words to post, or work to do, at a time or by a rule."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from sqlmodel import col, select, update

from core import wording
from core.errors import NotFound, Refused
from core.model import agents, people
from core.model.conversation import Room
from core.parsing.durations import say_duration
from core.parsing.recurrence import next_run, say_rule, shortest_gap
from core.parsing.times import When
from core.parsing.zones import say_moment
from core.ports.bridge import Button
from core.turns import queue
from core.turns.queue import Mandate
from core.waits import limits
from storage.columns import new_id
from storage.tables import Schedule
from storage.transaction import Transaction

Kind = Literal["words", "work"]
Status = Literal["armed", "held", "fired", "cancelled"]
OPEN: Sequence[Status] = ("armed", "held")

# A reminder for a platform is stored this long before its time, and the outbox holds it until
# then, so that it does not wait for the disk.
HEAD_START = 0.05


def listed(tx: Transaction, conversation_id: str, most: int | None = None) -> Sequence[Schedule]:
    """The open ones, soonest first."""
    return tx.all(
        select(Schedule)
        .where(Schedule.conversation_id == conversation_id, col(Schedule.status).in_(OPEN))
        .order_by(col(Schedule.due_at), col(Schedule.id))
        .limit(most)
    )


def require_open(room: Room, schedule_id: str) -> Schedule:
    found = room.tx.get(Schedule, schedule_id)
    if found is None or found.conversation_id != room.id or found.status not in OPEN:
        raise NotFound(f"There is no open schedule {schedule_id} in this conversation.")
    return found


def add(room: Room, mandate: Mandate, kind: Kind, text: str, when: When) -> Schedule:
    """The result is a copy: to change the schedule, get it with `require_open`."""
    _require_pace(room, when)
    limits.require_room_for_wait(room, mandate.requester_id)
    schedule = Schedule(
        id=new_id("s"),
        conversation_id=room.id,
        kind=kind,
        text=room.ctx.secrets.redact(text),
        due_at=when.due_at,
        rule=when.rule,
        zone=when.zone,
        created_at=room.now,
        **mandate.columns(),
    )
    room.tx.session.insert(schedule)
    _announce(room, schedule, "created")
    return schedule


def change(room: Room, schedule: Schedule, text: str | None, when: When | None) -> None:
    if when:
        _require_pace(room, when)
        schedule.due_at, schedule.rule, schedule.zone = when.due_at, when.rule, when.zone
    if text:
        schedule.text = room.ctx.secrets.redact(text)
    _move(room, schedule, "armed", "changed")


def cancel(room: Room, schedule: Schedule, by: str) -> None:
    for turn in queue.queued(room.tx, room.id):
        if turn.schedule_id == schedule.id and not turn.claims:
            queue.close(room, turn, "cancelled")
    _move(room, schedule, "cancelled", f"by {by}")


def cancel_all(room: Room, schedules: Sequence[Schedule], by: str) -> str:
    """Cancel them, and return the confirmation."""
    for schedule in schedules:
        cancel(room, schedule, by)
    noun = "reminder" if all(schedule.kind == "words" for schedule in schedules) else "schedule"
    names = ", ".join(map(subject, schedules))
    return f"Stopped the {noun}{'s' if len(schedules) > 1 else ''} {names}."


def cancel_everything(room: Room, why: str) -> None:
    """In one statement, as there may be very many. The caller announces the change."""
    here = (col(Schedule.conversation_id) == room.id, col(Schedule.status).in_(OPEN))
    for schedule_id in room.tx.all(select(Schedule.id).where(*here)):
        room.tx.record(schedule_id, "cancelled", why, room.now)
    room.tx.session.exec(update(Schedule).where(*here).values(status="cancelled"))


def hold(room: Room, schedule: Schedule) -> None:
    _move(room, schedule, "held", "the turn limit")


def release(room: Room) -> None:
    """Recurring work skips the runs that it was held for. Work that is due once is done now."""
    held = select(Schedule).where(Schedule.conversation_id == room.id, Schedule.status == "held")
    for schedule in room.tx.all(held):
        if schedule.rule and schedule.due_at <= room.now:
            schedule.due_at = next_run(schedule.rule, schedule.zone, schedule.due_at, room.now)
        _move(room, schedule, "armed", "a person acted")


def may_fire(room: Room, schedule: Schedule) -> bool:
    """For a schedule that is due, or will be within the head start."""
    return schedule.due_at <= room.now or (schedule.kind == "words" and room.bridged)


def fire_all(tx: Transaction, due: Sequence[tuple[Room, Schedule]]) -> None:
    """All that reminders need is read first, so that they are written in one statement."""
    crowded = agents.crowded([room for room, _ in due])
    with tx.knowing({schedule.requester_id for _, schedule in due}):
        for room, schedule in due:
            room.now = max(room.now, schedule.due_at)
            _fire(room, schedule, room.id in crowded)


def subject(schedule: Schedule) -> str:
    return f"“{wording.escape(wording.shorten(schedule.text, 200))}”"


def say_when(room: Room, schedule: Schedule) -> str:
    zone = schedule.zone or people.zone_of(room.tx, schedule.requester_id)
    first = say_moment(schedule.due_at, zone, room.now)
    return f"{say_rule(schedule.rule)}, next {first}" if schedule.rule else first


def cancel_button(schedule: Schedule, label: str = "Cancel") -> Button:
    return Button(label, f"unschedule:{schedule.id}")


def _fire(room: Room, schedule: Schedule, crowded: bool) -> None:
    """However many runs were missed, this is the one that stands for them."""
    if schedule.kind == "words":
        _remind(room, schedule, crowded)
    elif room.ctx.access.role(room.tx, schedule.requester_id) is None:
        cancel(room, schedule, "the removal of whoever asked")
        return
    elif not any(turn.schedule_id == schedule.id for turn in queue.unfinished(room)):
        about = {"text": schedule.text, "schedule_id": schedule.id, "due_at": schedule.due_at}
        mandate = replace(Mandate.of(schedule), agent_id=agents.speaker(room, schedule.agent_id))
        queue.enqueue(room, "schedule", mandate, **about)
    _move(room, schedule, "armed" if _advance(room, schedule) else "fired", "came due")


def _advance(room: Room, schedule: Schedule) -> bool:
    """False if it has no next run. One bad rule must not hold up the timers fired with it."""
    if schedule.rule is None:
        return False
    try:
        schedule.due_at = next_run(schedule.rule, schedule.zone, schedule.due_at, room.now)
    except Refused as refusal:
        room.post("notice", f"{subject(schedule)} will not repeat: {wording.escape(str(refusal))}")
        return False
    return True


def _remind(room: Room, schedule: Schedule, crowded: bool) -> None:
    room.post(
        "reminder",
        f"⏰ {wording.escape(schedule.text)}",
        ping=[schedule.requester_id],
        buttons=[
            Button("Snooze", f"again:{schedule.id}:{room.conversation.last_message + 1}"),
            Button("Done", f"done:{schedule.id}:{room.conversation.last_message + 1}"),
        ],
        label=room.late_label(schedule.due_at, schedule.requester_id),
        subject_id=schedule.id,
        **agents.author(schedule.agent_id, named=crowded),
    )


def _require_pace(room: Room, when: When) -> None:
    shortest = room.ctx.rules.check_in_min_delay
    if when.rule and shortest_gap(when.rule) < shortest:
        raise Refused(f"A schedule can repeat every {say_duration(shortest)} at the most.")


def _move(room: Room, schedule: Schedule, status: Status, why: str) -> None:
    room.tx.session.update(schedule, status=status)
    _announce(room, schedule, why)


def _announce(room: Room, schedule: Schedule, why: str) -> None:
    status = schedule.status
    room.tx.record(schedule.id, status, why, room.now)
    room.emit("chat.schedule.changed", schedule_id=schedule.id, status=status)
    if status == "armed":
        room.tx.signal("timers")
