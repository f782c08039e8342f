"""Requests that need no model: reminders, quiet hours, "keep checking" and watches."""

import re

from core import wording
from core.actions import extensions, ping_settings, stopping, waits
from core.inbound import reminders, stops, unfinished
from core.inbound.caller import Caller
from core.model.recipients import Audience
from core.parsing.extensions import read_extension
from core.parsing.links import points_to_a_link
from core.parsing.ping_settings import quiet_hours_asked_for, read_quiet_hours
from core.parsing.requests import WatchRequest, read_cancel, read_watch
from core.parsing.times import NeedsZone
from core.waits import cards
from core.waits.check_in import CheckIn

_TELL_ME_WHEN = re.compile(
    r"(?i)\W*(?:(?:please|can you|could you) )*(?:(?:tell|ping|notify) me|let me know) "
    r"(?:when|once) (?P<subject>.{1,200}?)(?:'s| is| are| has| have)? "
    r"(?:done|finish\w*|complete\w*|ready|over|end\w*|green|pass\w*|up)(?:,? please)?\W*"
)


def handle(
    caller: Caller, text: str, audience: Audience | None = None, *, is_context: bool = False
) -> bool:
    """Carry out the request. False if it is none of these, or the model should read it.

    `audience` is that of a reminder which has waited for an answer. With `is_context`, the words
    may be meant for another person.
    """
    if (subject := read_cancel(text)) is not None:
        return reminders.cancel_schedules(caller, subject) or _no_such_reminder(caller)
    if hours := quiet_hours_asked_for(text):
        set_quiet_hours(caller, hours)
        return True
    try:
        if _keep_checking(caller, text):
            return True
    except NeedsZone:
        unfinished.ask_for_zone(caller, text)
        return True
    if (handled := reminders.handle(caller, text, audience)) is not None:
        return handled
    if caller.has_model:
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
        unfinished.ask_for_zone(caller, f"quiet hours {typed.removeprefix('hours ')}")
    else:
        caller.tell_privately(said)


def _keep_checking(caller: Caller, text: str) -> bool:
    """Act on "keep checking until…". True if that is the whole message, so it needs no turn."""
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
    if caller.has_model and not caller.in_channel:
        return False
    caller.tell("You have no such reminder here. `/checkin list` shows what there is.")
    return True
