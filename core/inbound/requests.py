"""Plain requests that need no model: reminders, cancelling them, and watches."""

import re

from core import wording
from core.inbound import stops
from core.inbound.caller import Caller
from core.model import agents, asks
from core.parsing.durations import say_duration
from core.parsing.requests import Reminder, WatchRequest, read_cancel, read_reminder, read_watch
from core.parsing.subjects import matching
from core.parsing.times import NeedsZone, When
from core.schedules import timetable
from core.waits import cards, check_ins, watches

_TELL_ME_WHEN = re.compile(
    r"(?i)\W*(?:(?:please|can you|could you) )*(?:(?:tell|ping|notify) me|let me know) "
    r"(?:when|once) (?P<subject>.{1,200}?)(?:'s| is| are| has| have)? "
    r"(?:done|finish\w*|complete\w*|ready|over|end\w*|green|pass\w*|up)(?:,? please)?\W*"
)
_PATIENCE = 86400
_MOST_CHOICES = 10
_MOST_SEARCHED = 1000


def meet(caller: Caller, text: str) -> bool:
    """False if it is no such request, or one that the model should read."""
    if (subject := read_cancel(text)) is not None:
        return cancel_schedules(caller, subject) or _no_such_reminder(caller)
    try:
        reminder = read_reminder(text, caller.ctx.clock.now(), caller.person.zone)
    except NeedsZone:
        ask_for_zone(caller, text)
        return True
    if reminder:
        return _remind(caller, reminder)
    if _has_model(caller):
        return False
    if request := read_watch(text):
        watch(caller, request)
    elif awaited := _TELL_ME_WHEN.fullmatch(text):
        _promise_to_tell(caller, awaited["subject"])
    return bool(request or awaited)


def watch(caller: Caller, request: WatchRequest) -> None:
    room = caller.room
    wait = watches.begin(
        room, caller.mandate(), request.probe, request.every, request.give_up_after
    )
    cards.post(room, wait, "I will keep an eye on it, and tell you when something happens.")


def ask_for_zone(caller: Caller, request: str) -> None:
    """Keep the request, to be finished on the answer."""
    room = caller.room
    question = (
        f"Which time zone are you in? Name a city, such as {room.hint('Berlin')}, "
        "and I will remember it."
    )
    asks.ask(room, "zone", caller.person.id, question, lasts=_PATIENCE, text=request)


def add_reminder(caller: Caller, text: str, when: When) -> None:
    room = caller.room
    schedule = timetable.add(room, caller.mandate(), "words", text, when)
    at = wording.escape(timetable.say_when(room, schedule))
    if not when.rule:
        at += f", in {say_duration(when.due_at - room.now)}"
    nine = " You gave no time of day, so I took 9:00." if when.assumed_nine else ""
    room.post(
        "notice",
        f"I will remind you: {timetable.subject(schedule)}, {at}.{nine}",
        buttons=[timetable.cancel_button(schedule)],
        subject_id=schedule.id,
    )


def cancel_schedules(caller: Caller, subject: str) -> bool:
    """`subject` is words or an id, "" for the only one, or "*" for all of the caller's own."""
    found = {
        schedule.id: (room, schedule)
        for room in caller.rooms
        for schedule in timetable.listed(room.tx, room.id, _MOST_SEARCHED)
        if schedule.requester_id == caller.person.id
        or (caller.operator and subject != "*" and not caller.in_channel)
    }
    if subject not in ("", "*"):
        texts = {schedule_id: schedule.text for schedule_id, (_, schedule) in found.items()}
        ids = [subject] if subject in found else matching(subject, texts)
        found = {schedule_id: found[schedule_id] for schedule_id in ids}
    chosen = list(found.values())
    if len(chosen) > 1 and subject != "*":
        buttons = [timetable.cancel_button(s, s.text) for _, s in chosen[:_MOST_CHOICES]]
        caller.confirm(chosen[0][0], "Which one should I cancel?", buttons)
        return True
    for room in dict.fromkeys(room for room, _ in chosen):
        here = [schedule for there, schedule in chosen if there is room]
        caller.confirm(room, timetable.cancel_all(room, here, caller.person.name))
    return bool(chosen)


def _promise_to_tell(caller: Caller, subject: str) -> None:
    """With no model, only what is already followed here can be meant."""
    room = caller.room
    found = [wait for _, wait in stops.waits_named(caller, subject)] or check_ins.live(room)
    if found:
        caller.tell(f"I will say here when {' and '.join(map(cards.subject, found))} is over.")
    else:
        caller.tell(
            f"How can I see {wording.escape(subject)}? Say {room.hint('watch LINK')} for a URL or "
            f"a GitHub run, or {room.hint('run COMMAND')} and I will run it and report."
        )


def _no_such_reminder(caller: Caller) -> bool:
    if _has_model(caller) and not caller.in_channel:
        return False
    caller.tell("You have no such reminder here. `/checkin list` shows what there is.")
    return True


def _remind(caller: Caller, reminder: Reminder) -> bool:
    if (reminder.kind == "check" or reminder.when is None) and _has_model(caller):
        return False
    text = reminder.text or "your reminder"
    if reminder.kind == "check":
        if reminder.when and not reminder.when.rule and _move_check_ins(caller, reminder):
            return True
        text = f"check {reminder.text} again" if reminder.text else "check again"
    if reminder.when:
        add_reminder(caller, text, reminder.when)
    else:
        room = caller.room
        question = f"When should I remind you? Such as {room.hint('in 20 minutes')}."
        asks.ask(room, "when", caller.person.id, question, lasts=_PATIENCE, text=text)
    return True


def _move_check_ins(caller: Caller, reminder: Reminder) -> bool:
    found = [pair for pair in stops.waits_named(caller, reminder.text) if not pair[1].probe]
    for room, wait in found:
        due_at = reminder.when.due_at if reminder.when else room.now
        check_ins.arm(room, wait, due_at, f"asked by {caller.person.name}")
        at = room.moment(due_at, caller.person.id)
        caller.confirm(room, f"I will check on {cards.subject(wait)} again at {at}.")
    return bool(found)


def _has_model(caller: Caller) -> bool:
    if caller.in_channel:
        return caller.ctx.default_agent is not caller.ctx.built_in
    return agents.has_model(caller.room, agents.lead(caller.room))
