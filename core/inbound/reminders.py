"""Setting and cancelling the reminders that people ask for in their own words."""

import re
from collections.abc import Sequence

from core.actions import schedules, waits
from core.actions.common import confirm
from core.errors import Refused
from core.inbound import stops, unfinished
from core.inbound.caller import Caller
from core.model import followers
from core.model.recipients import Audience
from core.parsing.recipients import Recipients, may_name_others, read_recipients
from core.parsing.requests import Reminder, read_reminder
from core.parsing.subjects import matching
from core.parsing.times import NeedsZone, When
from core.schedules import words
from core.waits.check_in import CheckIn

_ORDER_TO_REMIND = re.compile(r"(?i)\W*(?:(?:please|also|and) )*remind\b")
_MOST_SEARCHED = 1000


def handle(caller: Caller, text: str, audience: Audience | None) -> bool | None:
    """None if the text asks for no reminder, and False if the model should read it instead."""
    named = _recipients(caller, text)
    request = named.request if named else text
    try:
        reminder = read_reminder(request, caller.ctx.clock.now(), caller.person.zone)
    except NeedsZone:
        unfinished.ask_for_zone(caller, request, audience or _audience(caller, named))
        return True
    if not reminder:
        return None
    if (reminder.kind == "check" or reminder.when is None) and caller.has_model:
        return False
    _remind(caller, reminder, audience or _audience(caller, named))
    return True


def add(caller: Caller, timed: Sequence[tuple[str, When]], audience: Audience | None) -> None:
    """Set all of the reminders or none, and confirm each with a button that cancels it."""
    made = schedules.add_all(caller.here, caller.actor, "words", timed, audience)
    for schedule, (_, when) in zip(made, timed, strict=True):
        schedules.confirm_reminder(caller.here, schedule, when, audience)


def is_for_others(caller: Caller, text: str) -> bool:
    """Whether a message that mentions a person is still an order for the bot to remind them.

    It has to be an order with a time, since "can you ping @Ben at 5?" may be put to anybody.
    """
    named = _recipients(caller, text) if _ORDER_TO_REMIND.match(text) else None
    try:
        reminder = named and read_reminder(named.request, caller.here.now, caller.person.zone)
    except Refused:
        return True
    return bool(reminder and reminder.when)


def cancel_schedules(caller: Caller, subject: str) -> bool:
    """Cancel the schedules that `subject` names. False if it names none.

    It is words or an id, "" for the only schedule, or "*" for all of the caller's own.
    """
    found = {
        schedule.id: (here, schedule)
        for here in caller.conversations
        for schedule in here.tx.schedules.open_in(here.id, _MOST_SEARCHED)
        if caller.person.id in (schedule.requester_id, *followers.of(schedule))
        or (caller.actor.operator and subject != "*" and not caller.in_channel)
    }
    if subject not in ("", "*"):
        texts = {schedule_id: words.searched(*pair) for schedule_id, pair in found.items()}
        ids = [subject] if subject in found else matching(subject, texts)
        found = {schedule_id: found[schedule_id] for schedule_id in ids}
    chosen = list(found.values())
    if len(chosen) > 1 and subject != "*":
        buttons = [words.cancel_button(s, s.text) for _, s in chosen[: stops.MOST_CHOICES]]
        caller.relay(confirm(chosen[0][0], caller.actor, "Which one should I cancel?", buttons))
        return True
    for here in dict.fromkeys(here for here, _ in chosen):
        theirs = [schedule for there, schedule in chosen if there is here]
        caller.relay(schedules.cancel(here, caller.actor, theirs))
    return bool(chosen)


def _recipients(caller: Caller, text: str) -> Recipients | None:
    return read_recipients(text, caller.directory.names()) if may_name_others(text) else None


def _audience(caller: Caller, named: Recipients | None) -> Audience | None:
    return caller.directory.audience(named.names) if named else None


def _remind(caller: Caller, reminder: Reminder, audience: Audience | None) -> None:
    timed = [(_text(reminder, matter), when) for matter, when in reminder.timed]
    once = reminder.when if len(timed) == 1 and not timed[0][1].rule else None
    if reminder.kind == "check" and once and _move_check_ins(caller, reminder.text, once.due_at):
        return
    if timed:
        add(caller, timed, audience)
    else:
        unfinished.ask_for_time(caller, _text(reminder, reminder.text), audience)


def _text(reminder: Reminder, matter: str) -> str:
    if reminder.kind == "check":
        return f"check {matter} again" if matter else "check again"
    return matter or "your reminder"


def _move_check_ins(caller: Caller, subject: str, due_at: float) -> bool:
    found = [pair for pair in stops.waits_named(caller, subject) if pair[1].kind == CheckIn.name]
    for here, wait in found:
        caller.relay(waits.look_at(here, caller.actor, wait, due_at))
    return bool(found)
