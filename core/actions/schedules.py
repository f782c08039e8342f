"""Making, changing and cancelling reminders and scheduled work."""

from collections.abc import Sequence

from core import wording
from core.actions import following
from core.actions.common import acted, confirm, require_not_stopped, require_requester
from core.actions.waits import SNOOZE
from core.errors import NotFound, Refused
from core.model import agents, audit, followers
from core.model.actor import Actor, Delegation
from core.model.conversation import Conversation
from core.model.recipients import Audience
from core.model.views import iso
from core.parsing.durations import say_duration
from core.parsing.times import When
from core.schedules import lifecycle, snoozes, words
from storage.states import EndReason, ScheduleStatus
from storage.tables import Schedule, ScheduleKind


def find_open(here: Conversation, schedule_id: str) -> Schedule:
    found = here.find(Schedule, schedule_id)
    if found is None or not lifecycle.is_open(found):
        raise NotFound("That is not scheduled here. It may have fired, or been cancelled.")
    return found


def add(
    here: Conversation,
    actor: Actor,
    kind: ScheduleKind,
    text: str,
    when: When,
    audience: Audience | None = None,
) -> Schedule:
    if kind == "work" or when.rule:
        require_not_stopped(actor, text)
    acted(here, actor)
    delegation = actor.delegate(agents.lead(here))
    schedule = lifecycle.begin(here, delegation, kind, text, when, actor.turn_id)
    if kind == "work":  # a reminder spends nothing, and runs nothing
        audit.record(here, actor, "schedule", text, schedule.id)
    if audience:
        followers.replace(schedule, audience.person_ids)
    return schedule


def add_all(
    here: Conversation,
    actor: Actor,
    kind: ScheduleKind,
    timed: Sequence[tuple[str, When]],
    audience: Audience | None = None,
) -> list[Schedule]:
    """Make a schedule for each text and time. If one is refused, none is made."""
    if timed:
        lifecycle.require_possible(here, actor.person_id, [when for _, when in timed])
    return [add(here, actor, kind, text, when, audience) for text, when in timed]


def confirm_reminder(
    here: Conversation, schedule: Schedule, when: When, audience: Audience | None
) -> None:
    whom = words.whom(here, followers.of(schedule), schedule.requester_id)
    at = wording.escape(words.say_when(here, schedule))
    if not when.rule:
        at += f", in {say_duration(when.due_at - here.now)}"
    nine = " You gave no time of day, so I took 9:00." if when.assumed_nine else ""
    joining = followers.buttons(here, schedule) if audience and audience.is_open else []
    if joining:
        whom += ", and whoever presses Ping me too"
    here.notice(
        f"I will remind {whom}: {words.subject(schedule)}, {at}.{nine}",
        buttons=[*joining, words.cancel_button(schedule, "Cancel")],
        subject_id=schedule.id,
    )


def change(
    here: Conversation, actor: Actor, schedule: Schedule, text: str | None, when: When | None
) -> None:
    require_requester(actor, schedule.requester_id, "change a schedule")
    if schedule.kind == "work":
        require_not_stopped(actor, text or schedule.text)
    acted(here, actor)
    schedule.text = text or schedule.text
    schedule.operator &= actor.operator
    if when:
        snoozes.take_back(here, schedule, "moved")
    lifecycle.arm(here, schedule, when, f"changed by {actor.name}")
    audit.record(here, actor, "change", f"{schedule.text}, for {iso(schedule.due_at)}", schedule.id)


def cancel(here: Conversation, actor: Actor, schedules: Sequence[Schedule]) -> str:
    """Cancel the schedules.

    If a reminder is for several people, one who did not ask for it stops only their own ping.
    """
    for schedule in schedules:
        if not lifecycle.is_open(schedule):
            raise Refused("That is no longer scheduled.")
        if not _is_recipient(actor, schedule):
            require_requester(actor, schedule.requester_id, "cancel a schedule")
    left = [schedule for schedule in schedules if _is_one_of_several(here, actor, schedule)]
    ended = [schedule for schedule in schedules if schedule not in left]
    reason = EndReason.CANCELLED_BY_AGENT if actor.turn else EndReason.STOPPED
    snoozed = [*here.tx.schedules.snoozed_from(here.id, [schedule.id for schedule in ended])]
    snoozed += _own_snoozes(here, actor, left)
    for schedule in {one.id: one for one in (*ended, *snoozed)}.values():
        lifecycle.cancel(here, schedule, reason, f"by {actor.name}")
        audit.record(here, actor, "stop", schedule.text, schedule.id)
    said = [_say_stopped(here, actor, ended)] if ended else []
    for schedule in left:
        following.drop(here, schedule, actor.person_id)
        name = followers.names(here, [actor.person_id])
        others = followers.names(here, followers.of(schedule))
        said += [
            f"Stopped the reminder {words.subject(schedule)} for {name}. I still ping {others}."
        ]
    return confirm(here, actor, " ".join(said))


def snooze_reminder(here: Conversation, actor: Actor, schedule: Schedule, number: int) -> str:
    """Have a reminder fire again soon. `number` is the message in which it fired."""
    when = When(here.now + SNOOZE, None, schedule.zone, assumed_nine=False)
    if _is_pinged_with_others(here, actor, schedule):
        _snooze_alone(here, actor, schedule, number, when)
        return f"Snoozed for {say_duration(SNOOZE)}, for you alone."
    dismiss_reminder(here, actor, schedule, number, snoozes.label(here, schedule, when.due_at))
    if schedule.status == ScheduleStatus.FIRED:  # so that its Cancel button works again
        lifecycle.arm(here, schedule, when, f"snoozed by {actor.name}")
    else:
        again = lifecycle.begin(here, Delegation.of(schedule), "words", schedule.text, when)
        again.snoozed_from = schedule.id
    return f"Snoozed for {say_duration(SNOOZE)}."


def dismiss_reminder(
    here: Conversation, actor: Actor, schedule: Schedule, number: int, label: str = "Done"
) -> None:
    _require_buttons_left(here, actor, schedule, number)
    acted(here, actor)
    by = f" by {followers.names(here, [actor.person_id])}" if schedule.followers else ""
    here.edit(number, buttons=(), label=label + by)


def _snooze_alone(
    here: Conversation, actor: Actor, schedule: Schedule, number: int, when: When
) -> None:
    """Remind only the actor again.

    The buttons stay for the others, so a second press must not make a second reminder.
    """
    _require_buttons_left(here, actor, schedule, number)
    acted(here, actor)
    if not _own_snoozes(here, actor, [schedule]):
        again = lifecycle.begin(here, Delegation.of(schedule), "words", schedule.text, when)
        again.snoozed_from = schedule.id
        followers.replace(again, [actor.person_id])


def _own_snoozes(here: Conversation, actor: Actor, schedules: Sequence[Schedule]) -> list[Schedule]:
    snoozed = here.tx.schedules.snoozed_from(here.id, [schedule.id for schedule in schedules])
    return [each for each in snoozed if followers.of(each) == [actor.person_id]]


def _require_buttons_left(
    here: Conversation, actor: Actor, schedule: Schedule, number: int
) -> None:
    if not _is_recipient(actor, schedule):
        require_requester(actor, schedule.requester_id, "change that")
    reminder = here.message(number)
    if reminder is None or reminder.subject_id != schedule.id or not reminder.buttons:
        raise Refused("That reminder has been dealt with.")


def _say_stopped(here: Conversation, actor: Actor, schedules: Sequence[Schedule]) -> str:
    noun = "reminder" if all(schedule.kind == "words" for schedule in schedules) else "schedule"
    plural = "s" if len(schedules) > 1 else ""
    is_shared = any(schedule.followers for schedule in schedules)
    by = f", as {followers.names(here, [actor.person_id])} asked" if is_shared else ""
    return f"Stopped the {noun}{plural} {words.subjects(schedules)}{by}."


def _is_recipient(actor: Actor, schedule: Schedule) -> bool:
    """Whether this is a reminder for the actor. Following scheduled work does not count."""
    return schedule.kind == "words" and actor.person_id in followers.of(schedule)


def _is_pinged_with_others(here: Conversation, actor: Actor, schedule: Schedule) -> bool:
    others = set(followers.to_ping(here, schedule)) - {actor.person_id}
    return _is_recipient(actor, schedule) and bool(others)


def _is_one_of_several(here: Conversation, actor: Actor, schedule: Schedule) -> bool:
    is_theirs = actor.person_id == schedule.requester_id
    return not is_theirs and _is_pinged_with_others(here, actor, schedule)
