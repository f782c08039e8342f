"""Making, changing and cancelling reminders and scheduled work."""

from collections.abc import Sequence

from core.actions.common import acted, confirm, require_not_stopped, require_requester
from core.actions.waits import SNOOZE
from core.errors import NotFound, Refused
from core.model import agents, audit
from core.model.actor import Actor, Delegation
from core.model.conversation import Conversation
from core.model.views import iso
from core.parsing.durations import say_duration
from core.parsing.times import When
from core.schedules import lifecycle, words
from storage.states import EndReason, ScheduleStatus
from storage.tables import Schedule, ScheduleKind


def find_open(here: Conversation, schedule_id: str) -> Schedule:
    found = here.find(Schedule, schedule_id)
    if found is None or not lifecycle.is_open(found):
        raise NotFound("That is not scheduled here. It may have fired, or been cancelled.")
    return found


def add(here: Conversation, actor: Actor, kind: ScheduleKind, text: str, when: When) -> Schedule:
    if kind == "work" or when.rule:
        require_not_stopped(actor, text)
    acted(here, actor)
    delegation = actor.delegate(agents.lead(here))
    schedule = lifecycle.begin(here, delegation, kind, text, when, actor.turn_id)
    if kind == "work":  # a reminder spends nothing, and runs nothing
        audit.record(here, actor, "schedule", text, schedule.id)
    return schedule


def add_all(
    here: Conversation, actor: Actor, kind: ScheduleKind, timed: Sequence[tuple[str, When]]
) -> list[Schedule]:
    """Each text at its time. If one is refused, none is made."""
    lifecycle.require_possible(here, actor.person_id, [when for _, when in timed])
    return [add(here, actor, kind, text, when) for text, when in timed]


def change(
    here: Conversation, actor: Actor, schedule: Schedule, text: str | None, when: When | None
) -> None:
    require_requester(actor, schedule.requester_id, "change a schedule")
    if schedule.kind == "work":
        require_not_stopped(actor, text or schedule.text)
    acted(here, actor)
    schedule.text = text or schedule.text
    schedule.operator &= actor.operator
    lifecycle.arm(here, schedule, when, f"changed by {actor.name}")
    audit.record(here, actor, "change", f"{schedule.text}, for {iso(schedule.due_at)}", schedule.id)


def cancel(here: Conversation, actor: Actor, schedules: Sequence[Schedule]) -> str:
    for schedule in schedules:
        if not lifecycle.is_open(schedule):
            raise Refused("That is no longer scheduled.")
        require_requester(actor, schedule.requester_id, "cancel a schedule")
    reason = EndReason.CANCELLED_BY_AGENT if actor.turn else EndReason.STOPPED
    snoozed = here.tx.schedules.snoozed_from(here.id, [schedule.id for schedule in schedules])
    for schedule in {one.id: one for one in (*schedules, *snoozed)}.values():
        lifecycle.cancel(here, schedule, reason, f"by {actor.name}")
        audit.record(here, actor, "stop", schedule.text, schedule.id)
    noun = "reminder" if all(schedule.kind == "words" for schedule in schedules) else "schedule"
    plural = "s" if len(schedules) > 1 else ""
    return confirm(here, actor, f"Stopped the {noun}{plural} {words.subjects(schedules)}.")


def snooze_reminder(here: Conversation, actor: Actor, schedule: Schedule, number: int) -> str:
    """`number` is the message in which it fired."""
    when = When(here.now + SNOOZE, None, schedule.zone, assumed_nine=False)
    label = f"Snoozed until {here.moment(when.due_at, schedule.requester_id)}"
    dismiss_reminder(here, actor, schedule, number, label)
    if schedule.status == ScheduleStatus.FIRED:  # so that its Cancel button works again
        lifecycle.arm(here, schedule, when, f"snoozed by {actor.name}")
    else:
        again = lifecycle.begin(here, Delegation.of(schedule), "words", schedule.text, when)
        again.snoozed_from = schedule.id
    return f"Snoozed for {say_duration(SNOOZE)}."


def dismiss_reminder(
    here: Conversation, actor: Actor, schedule: Schedule, number: int, label: str = "Done"
) -> None:
    require_requester(actor, schedule.requester_id, "change that")
    reminder = here.message(number)
    if reminder is None or reminder.subject_id != schedule.id or not reminder.buttons:
        raise Refused("That reminder has been dealt with.")
    acted(here, actor)
    here.edit(number, buttons=(), label=label)
