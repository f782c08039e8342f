"""Requests that need no model: reminders, cancelling them, and watches."""

import re
from collections.abc import Sequence

from core import wording
from core.actions import extensions, schedules, stopping, waits
from core.actions.common import confirm
from core.inbound import stops
from core.inbound.caller import Caller
from core.model import agents, asks
from core.parsing.durations import say_duration
from core.parsing.extensions import read_extension
from core.parsing.links import points_to_a_link
from core.parsing.requests import Reminder, WatchRequest, read_cancel, read_reminder, read_watch
from core.parsing.subjects import matching
from core.parsing.times import NeedsZone, When
from core.schedules import words
from core.waits import cards
from core.waits.check_in import CheckIn
from storage.states import AskKind

_TELL_ME_WHEN = re.compile(
    r"(?i)\W*(?:(?:please|can you|could you) )*(?:(?:tell|ping|notify) me|let me know) "
    r"(?:when|once) (?P<subject>.{1,200}?)(?:'s| is| are| has| have)? "
    r"(?:done|finish\w*|complete\w*|ready|over|end\w*|green|pass\w*|up)(?:,? please)?\W*"
)
_MOST_SEARCHED = 1000


def meet(caller: Caller, text: str) -> bool:
    """False if it is no such request, or one that the model should read."""
    if (subject := read_cancel(text)) is not None:
        return cancel_schedules(caller, subject) or _no_such_reminder(caller)
    try:
        if _keep_checking(caller, text):
            return True
        reminder = read_reminder(text, caller.ctx.clock.now(), caller.person.zone)
    except NeedsZone:
        ask_for_zone(caller, text)
        return True
    if reminder:
        return _remind(caller, reminder)
    if _has_model(caller):
        return False
    if request := read_watch(text, caller.ctx.remotes):
        watch(caller, request)
        return True
    awaited = _TELL_ME_WHEN.fullmatch(text)
    if awaited is None or (points_to_a_link(text) and not stops.waits_named(caller, "")):
        return False  # the built-in agent looks for a link in the thread
    _promise_to_tell(caller, awaited["subject"])
    return True


def watch(caller: Caller, request: WatchRequest) -> None:
    waits.start_watch(
        caller.here, caller.actor, request.probe, request.every, request.give_up_after
    )


def ask_for_zone(caller: Caller, request: str) -> None:
    """Keep the request, to be finished on the answer."""
    here = caller.here
    question = (
        f"Which time zone are you in? Name a city, such as {here.hint('Berlin')}, "
        "and I will remember it."
    )
    asks.ask(here, AskKind.ZONE, caller.person.id, question, text=request)


def add_reminders(caller: Caller, timed: Sequence[tuple[str, When]]) -> None:
    """All of them or none, and each with a confirmation that can cancel it."""
    here = caller.here
    made = schedules.add_all(here, caller.actor, "words", timed)
    for schedule, (_, when) in zip(made, timed, strict=True):
        at = wording.escape(words.say_when(here, schedule))
        if not when.rule:
            at += f", in {say_duration(when.due_at - here.now)}"
        nine = " You gave no time of day, so I took 9:00." if when.assumed_nine else ""
        here.notice(
            f"I will remind you: {words.subject(schedule)}, {at}.{nine}",
            buttons=[words.cancel_button(schedule, "Cancel")],
            subject_id=schedule.id,
        )


def cancel_schedules(caller: Caller, subject: str) -> bool:
    """`subject` is words or an id, "" for the only one, or "*" for all of the caller's own."""
    found = {
        schedule.id: (here, schedule)
        for here in caller.conversations
        for schedule in here.tx.schedules.open_in(here.id, _MOST_SEARCHED)
        if schedule.requester_id == caller.person.id
        or (caller.actor.operator and subject != "*" and not caller.in_channel)
    }
    if subject not in ("", "*"):
        texts = {schedule_id: schedule.text for schedule_id, (_, schedule) in found.items()}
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


def _keep_checking(caller: Caller, text: str) -> bool:
    """False unless that is all that the message says: then the agent has nothing to add."""
    asked = read_extension(text, caller.ctx.clock.now(), caller.person.zone)
    if asked is None:
        return False
    found, extended = stops.waits_named(caller, asked.subject), False
    for here in caller.conversations:
        theirs = [wait for there, wait in found if there is here and wait.kind == CheckIn.name]
        work = [] if asked.subject else stopping.scheduled_checks(here)
        if theirs or work:
            said = extensions.keep_checking_until(here, caller.actor, theirs, work, asked.until)
            caller.relay(said)
            extended = True
    return extended and asked.is_whole_message


def _promise_to_tell(caller: Caller, subject: str) -> None:
    """With no model, only what is already followed here can be meant."""
    here = caller.here
    found = [w for _, w in stops.waits_named(caller, subject) or stops.waits_named(caller, "")]
    if found:
        caller.tell(f"I will say here when {' and '.join(map(cards.subject, found))} is over.")
    else:
        caller.tell(
            f"How can I see {wording.escape(subject)}? Say {here.hint('watch LINK')} for a URL or "
            f"a GitHub run, or {here.hint('run COMMAND')} and I will run it and report."
        )


def _no_such_reminder(caller: Caller) -> bool:
    if _has_model(caller) and not caller.in_channel:
        return False
    caller.tell("You have no such reminder here. `/checkin list` shows what there is.")
    return True


def _remind(caller: Caller, reminder: Reminder) -> bool:
    if (reminder.kind == "check" or reminder.when is None) and _has_model(caller):
        return False
    timed = [(_text(reminder, matter), when) for matter, when in reminder.timed]
    once = reminder.when if len(timed) == 1 and not timed[0][1].rule else None
    if reminder.kind == "check" and once and _move_check_ins(caller, reminder.text, once.due_at):
        return True
    if timed:
        add_reminders(caller, timed)
    else:
        here = caller.here
        question = f"When should I remind you? Such as {here.hint('in 20 minutes')}."
        text = _text(reminder, reminder.text)
        asks.ask(here, AskKind.WHEN, caller.person.id, question, text=text)
    return True


def _text(reminder: Reminder, matter: str) -> str:
    if reminder.kind == "check":
        return f"check {matter} again" if matter else "check again"
    return matter or "your reminder"


def _move_check_ins(caller: Caller, subject: str, due_at: float) -> bool:
    found = [pair for pair in stops.waits_named(caller, subject) if pair[1].kind == CheckIn.name]
    for here, wait in found:
        caller.relay(waits.look_at(here, caller.actor, wait, due_at))
    return bool(found)


def _has_model(caller: Caller) -> bool:
    if caller.in_channel:
        return caller.ctx.default_agent is not caller.ctx.built_in
    return agents.has_model(caller.here, agents.lead(caller.here))
