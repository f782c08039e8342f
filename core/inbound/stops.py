"""Finding the waits that a person's "stop" means."""

import re
from collections.abc import Sequence

from core import wording
from core.actions import stopping
from core.actions.common import confirm
from core.inbound.caller import Caller
from core.model import turn_queue
from core.model.conversation import Conversation
from core.parsing.stops import Stop, read_stop
from core.parsing.subjects import matching
from core.ports.bridge import Reach
from core.waits import cards
from core.waits import lifecycle as waits
from storage.tables import Job, Wait

MOST_CHOICES = 10

_PLAINLY_FOR_THE_BOT = re.compile(
    r"(?i)\W*(?:(?:please )?stop checking(?: on [^,;.!]+)?(?:,? please)?\W*$"
    r"|(?:\w+,? )?@?(?:checkback|bot)\b)"
)


def is_for_a_colleague(caller: Caller, text: str) -> bool:
    """Whether the text is a stop that replies to or mentions another person, and not the bot."""
    said = caller.said
    if not (said and said.mentions_person and said.reach != Reach.ADDRESSED):
        return False
    if (stop := read_stop(text)) is None or _PLAINLY_FOR_THE_BOT.match(text):
        return False
    if "@" in text:  # In "stop watching @Ben's deploy", the mention only names the wait.
        return "@" not in (stop.subject or "")
    return not any(quote.author.endswith("(bot)") for quote in said.quotes)


def obey(caller: Caller, stop: Stop | None) -> bool:
    """Carry out a stop. False if there is none or it names no wait, so that the agent answers."""
    if stop is None:
        return False
    if stop.subject:
        return stop_one(caller, stop.subject)
    if stop.halt and not caller.in_channel:
        stopping.stop_reply(caller.here, caller.actor)
    else:
        stop_all(caller)
    return True


def stop_all(caller: Caller) -> None:
    if not caller.in_channel:
        stopping.stop_checking(caller.here, caller.actor, hint=_waits_elsewhere(caller))
        return
    theirs = [here for here in caller.conversations if _has_checks_for(here, caller.person.id)]
    for here in theirs:
        caller.relay(stopping.stop_checking(here, caller.actor, own_only=True))
    if not theirs:
        caller.tell("Stopped: you had nothing left to check on in this channel.")


def stop_one(caller: Caller, subject: str) -> bool:
    found = waits_named(caller, subject)
    if len(found) > 1:
        choices = [wait for _, wait in found[:MOST_CHOICES]]
        listing = "\n".join(f"- {cards.subject(wait)}" for wait in choices)
        buttons = [cards.cancel_button(w, wording.shorten(w.waiting_on, 60)) for w in choices]
        question = f"Which one should I stop checking on?\n\n{listing}"
        caller.relay(confirm(found[0][0], caller.actor, question, buttons))
        return True
    for here, wait in found:
        caller.relay(stopping.cancel_wait(here, caller.actor, wait))
    stopped_work = [_stop_work(caller, here, subject) for here in caller.conversations]
    for here in () if found else caller.conversations:
        stopping.forbid(here, subject)
    return bool(found) or any(stopped_work)


def waits_named(caller: Caller, words: str) -> Sequence[tuple[Conversation, Wait]]:
    """The waits that the words name by id, subject or job. With no words, all of them."""
    found = {
        wait.id: (here, wait)
        for here in caller.conversations
        for wait in waits.open_waits(here)
        if caller.reaches(wait.requester_id)
    }
    if not words:
        return list(found.values())
    subjects = {wait_id: wait.waiting_on for wait_id, (_, wait) in found.items()}
    commands = {
        wait_id: f"the job {job.id} {job.command}"
        for wait_id, (here, wait) in found.items()
        if (job := here.find(Job, wait.job_id))
    }
    ids = [words] if words in found else matching(words, subjects) or matching(words, commands)
    return [found[wait_id] for wait_id in ids]


def _stop_work(caller: Caller, here: Conversation, subject: str) -> bool:
    checks = [work for work in stopping.scheduled_checks(here) if caller.reaches(work.requester_id)]
    named = [work for work in checks if matching(subject, {work.id: work.text})]
    if named:
        caller.relay(stopping.cancel_checks(here, caller.actor, named))
    return bool(named)


def _waits_elsewhere(caller: Caller) -> str:
    """A sentence on the caller's waits in the channel's other threads, if there are any.

    A stop that is written in the channel begins a new thread, which is rarely the one meant.
    """
    row, tx, person_id = caller.here.row, caller.tx, caller.person.id
    nearby = set(tx.conversations.of_person(person_id, row.platform, row.channel))
    theirs = [wait for wait in tx.waits.open_for(person_id) if wait.conversation_id in nearby]
    subjects = cards.subjects(theirs[:MOST_CHOICES])
    return f" I am still checking on {subjects} in another thread: say it there." if theirs else ""


def _has_checks_for(here: Conversation, person_id: str) -> bool:
    checks = (waits.open_waits(here), turn_queue.unfinished(here), stopping.scheduled_checks(here))
    return any(each.requester_id == person_id for found in checks for each in found)
