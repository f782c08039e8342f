"""The label that a snooze leaves on a reminder. It must not name a time that no longer holds."""

from core.model.conversation import Conversation
from core.ports.bridge import TIME_SCHEME
from storage.tables import Schedule

_SNOOZED = "Snoozed until "


def label(here: Conversation, schedule: Schedule, due_at: float) -> str:
    return _SNOOZED + here.moment(due_at, schedule.requester_id)


def take_back(here: Conversation, schedule: Schedule, how: str) -> None:
    """Does nothing unless the schedule's next run is a snooze."""
    if schedule.kind != "words" or schedule.rule:
        return
    for message in here.tx.messages.labelled(here.id, _SNOOZED):
        is_about_it = message.subject_id in (schedule.id, schedule.snoozed_from)
        if is_about_it and _time_of(message.label) == int(schedule.due_at):
            here.edit(message.number, label=f"Snoozed, then {how}")


def take_back_all(here: Conversation) -> None:
    for message in here.tx.messages.labelled(here.id, _SNOOZED):
        if _time_of(message.label) > here.now:
            here.edit(message.number, label="Snoozed, then cancelled")


def _time_of(label: str) -> int:
    seconds = label.partition(f"]({TIME_SCHEME}")[2].partition(")")[0]
    return int(seconds) if seconds.isdecimal() else 0
