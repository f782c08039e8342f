"""Requests that need no model: reminders, cancelling them, and watches."""

import re
from collections.abc import Sequence
from dataclasses import asdict

from core import wording
from core.actions import extensions, ping_settings, schedules, stopping, waits
from core.actions.common import confirm
from core.errors import Refused
from core.inbound import stops
from core.inbound.caller import Caller
from core.model import agents, asks, followers
from core.model.recipients import Audience
from core.parsing.extensions import read_extension
from core.parsing.links import points_to_a_link
from core.parsing.ping_settings import quiet_hours_asked_for, read_quiet_hours
from core.parsing.recipients import Recipients, may_name_others, read_recipients
from core.parsing.requests import Reminder, WatchRequest, read_cancel, read_reminder, read_watch
from core.parsing.subjects import matching
from core.parsing.times import NeedsZone, When
from core.schedules import words
from core.waits import cards
from core.waits.check_in import CheckIn
from storage.states import AskKind
from storage.tables import Ask

_TELL_ME_WHEN = re.compile(
    r"(?i)\W*(?:(?:please|can you|could you) )*(?:(?:tell|ping|notify) me|let me know) "
    r"(?:when|once) (?P<subject>.{1,200}?)(?:'s| is| are| has| have)? "
    r"(?:done|finish\w*|complete\w*|ready|over|end\w*|green|pass\w*|up)(?:,? please)?\W*"
)
_ORDER_TO_REMIND = re.compile(r"(?i)\W*(?:(?:please|also|and) )*remind\b")
_MOST_SEARCHED = 1000


def meet(
    caller: Caller, text: str, audience: Audience | None = None, *, is_context: bool = False
) -> bool:
    """False if it is no such request, or one that the model should read.

    `audience` is that of a reminder which has waited for an answer. With `is_context`, the words
    may be meant for another person.
    """
    if (subject := read_cancel(text)) is not None:
        return cancel_schedules(caller, subject) or _no_such_reminder(caller)
    if hours := quiet_hours_asked_for(text):
        set_quiet_hours(caller, hours)
        return True
    try:
        if _keep_checking(caller, text):
            return True
    except NeedsZone:
        ask_for_zone(caller, text)
        return True
    named = _recipients(caller, text)
    request = named.request if named else text
    try:
        reminder = read_reminder(request, caller.ctx.clock.now(), caller.person.zone)
    except NeedsZone:
        ask_for_zone(caller, request, audience or _audience(caller, named))
        return True
    if reminder:
        if (reminder.kind == "check" or reminder.when is None) and _has_model(caller):
            return False
        _remind(caller, reminder, audience or _audience(caller, named))
        return True
    if _has_model(caller):
        return False
    if watched := read_watch(text, caller.ctx.remotes):
        watch(caller, watched)
        return True
    awaited = None if is_context else _TELL_ME_WHEN.fullmatch(text)
    if awaited is None or (points_to_a_link(text) and not stops.waits_named(caller, "")):
        return False  # the built-in agent looks for a link in the thread
    _promise_to_tell(caller, awaited["subject"])
    return True


def watch(caller: Caller, request: WatchRequest) -> None:
    waits.start_watch(
        caller.here, caller.actor, request.probe, request.every, request.give_up_after
    )


def set_quiet_hours(caller: Caller, typed: str) -> None:
    try:
        hours = read_quiet_hours(typed)
        said = ping_settings.set_quiet_hours(caller.ctx, caller.tx, caller.actor, hours)
    except NeedsZone:
        ask_for_zone(caller, f"quiet hours {typed.removeprefix('hours ')}")
    else:
        caller.tell_privately(said)


def ask_for_zone(caller: Caller, request: str, audience: Audience | None = None) -> None:
    """Keep the request, to be finished on the answer."""
    here = caller.here
    question = (
        f"Which time zone are you in? Name a city, such as {here.hint('Berlin')}, "
        "and I will remember it."
    )
    asks.ask(here, AskKind.ZONE, caller.person.id, question, text=request, call=_kept(audience))


def audience_of(asked: Ask) -> Audience | None:
    return Audience(**asked.call) if asked.call else None


def add_reminders(
    caller: Caller, timed: Sequence[tuple[str, When]], audience: Audience | None
) -> None:
    """All of them or none, and each with a confirmation that can cancel it."""
    made = schedules.add_all(caller.here, caller.actor, "words", timed, audience)
    for schedule, (_, when) in zip(made, timed, strict=True):
        schedules.confirm_reminder(caller.here, schedule, when, audience)


def is_reminder_for_others(caller: Caller, text: str) -> bool:
    """Such a message mentions a person, and is meant for the bot all the same.

    It has to be an order with a time, since "can you ping @Ben at 5?" may be put to anybody.
    """
    named = _recipients(caller, text) if _ORDER_TO_REMIND.match(text) else None
    try:
        reminder = named and read_reminder(named.request, caller.here.now, caller.person.zone)
    except Refused:
        return True
    return bool(reminder and reminder.when)


def cancel_schedules(caller: Caller, subject: str) -> bool:
    """`subject` is words or an id, "" for the only one, or "*" for all of the caller's own."""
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
    """Answer "tell me when…" with no model, by naming the open waits or asking what to watch."""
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


def _recipients(caller: Caller, text: str) -> Recipients | None:
    return read_recipients(text, caller.directory.names()) if may_name_others(text) else None


def _audience(caller: Caller, named: Recipients | None) -> Audience | None:
    return caller.directory.audience(named.names) if named else None


def _kept(audience: Audience | None) -> dict[str, object] | None:
    return asdict(audience) if audience else None


def _remind(caller: Caller, reminder: Reminder, audience: Audience | None) -> None:
    timed = [(_text(reminder, matter), when) for matter, when in reminder.timed]
    once = reminder.when if len(timed) == 1 and not timed[0][1].rule else None
    if reminder.kind == "check" and once and _move_check_ins(caller, reminder.text, once.due_at):
        return
    if timed:
        add_reminders(caller, timed, audience)
    else:
        here = caller.here
        whom = words.whom(here, audience.person_ids, caller.person.id) if audience else "you"
        question = f"When should I remind {whom}? Such as {here.hint('in 20 minutes')}."
        text = _text(reminder, reminder.text)
        asks.ask(here, AskKind.WHEN, caller.person.id, question, text=text, call=_kept(audience))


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
