"""Finding the waits that a person's "stop" means."""

from collections.abc import Sequence

from core import wording
from core.inbound import channels
from core.inbound.caller import Caller
from core.jobs import records
from core.model.conversation import Room
from core.parsing.stops import Stop
from core.parsing.subjects import matching
from core.ports.bridge import Button
from core.turns import queue
from core.waits import cards, check_ins, stopping
from storage.tables import CheckIn

_MOST_CHOICES = 10

Found = tuple[Room, CheckIn]


def obey(caller: Caller, stop: Stop | None) -> bool:
    """False if it is no stop, or names nothing that is waited on: then the agent answers."""
    if stop is None:
        return False
    if stop.subject:
        return stop_one(caller, stop.subject)
    if stop.halt and not caller.in_channel:
        caller.tell(stopping.halt(caller.room, caller.person.name))
    else:
        stop_all(caller)
    return True


def stop_all(caller: Caller) -> None:
    only_for = caller.person.id if caller.in_channel else None
    rooms = [room for room in caller.rooms if only_for is None or _waits_for(room, only_for)]
    for room in rooms:
        idle = not (check_ins.live(room) or queue.unfinished(room))
        confirmation = stopping.stop_checking(room, caller.person.name, only_for)
        caller.confirm(room, confirmation + (_waits_elsewhere(caller) if idle else ""))
    if not rooms:
        caller.tell("Stopped: you had nothing left to check on in this channel.")


def stop_one(caller: Caller, subject: str) -> bool:
    found = waits_named(caller, subject)
    if not found:
        for room in caller.rooms:
            stopping.forbid(room, subject)
        return False
    room, wait = found[0]
    if len(found) == 1:
        caller.confirm(room, stopping.stop_waits(room, [wait], caller.person.name))
    else:
        choices = [wait for _, wait in found[:_MOST_CHOICES]]
        listing = "\n".join(f"- {cards.subject(wait)}" for wait in choices)
        buttons = [Button(wording.shorten(w.waiting_on, 60), f"cancel:{w.id}") for w in choices]
        caller.confirm(room, f"Which one should I stop checking on?\n\n{listing}", buttons)
    return True


def waits_named(caller: Caller, words: str) -> Sequence[Found]:
    """Those that the words name, by id, subject or job. With no words, all of them."""
    found = {
        wait.id: (room, wait)
        for room in caller.rooms
        for wait in check_ins.live(room)
        if caller.may_touch(wait.requester_id)
    }
    if not words:
        return list(found.values())
    subjects = {wait_id: wait.waiting_on for wait_id, (_, wait) in found.items()}
    commands = {
        wait_id: f"the job {job.id} {job.command}"
        for wait_id, (room, wait) in found.items()
        if (job := records.find(room, wait.job_id))
    }
    ids = [words] if words in found else matching(words, subjects) or matching(words, commands)
    return [found[wait_id] for wait_id in ids]


def _waits_elsewhere(caller: Caller) -> str:
    """A mention in a channel begins a thread of its own, which is rarely the one meant."""
    person_id = caller.person.id
    nearby = channels.waits_of(caller.tx, person_id, caller.room.conversation.channel)
    if not nearby:
        return ""
    subjects = ", ".join(map(cards.subject, nearby[:_MOST_CHOICES]))
    return f" I am still checking on {subjects} in another thread: say it there."


def _waits_for(room: Room, person_id: str) -> bool:
    waiting = [wait.requester_id for wait in check_ins.live(room)]
    return person_id in waiting + [turn.requester_id for turn in queue.unfinished(room)]
