"""Typed answers: to a turn's question or approval, and to a request that lacked something."""

from core.inbound import requests
from core.inbound.caller import Caller
from core.model import asks
from core.model.conversation import Room
from core.parsing.times import NeedsZone, read_when
from core.parsing.zones import read_zone
from storage.tables import Ask, AskKind

_VERDICTS = {
    "approve": asks.APPROVE,
    "approved": asks.APPROVE,
    "reject": asks.REJECT,
    "rejected": asks.REJECT,
}


def answer_turn(caller: Caller, text: str) -> bool:
    room, word = caller.room, text.strip().rstrip(".!").casefold()
    if word in _VERDICTS and (approvals := asks.open_asks(room, "approval")):
        if not caller.operator:
            caller.tell("Only an operator can approve or reject a command.")
        elif len(approvals) > 1:
            caller.tell("Several commands are waiting. Use the buttons of the one you mean.")
        else:
            asks.answer(room, approvals[0], caller.person, _VERDICTS[word])
        return True
    if not (text.strip() and (questions := asks.open_asks(room, "question"))):
        return False
    question, option = questions[0], _option(questions[0], text)
    # Whatever other members say is a message of its own, unless it is one of the options.
    if answers := bool(option or caller.operator or caller.person.id == question.person_id):
        asks.answer(room, question, caller.person, option or text)
    return answers


def finish_request(caller: Caller, text: str) -> bool:
    room = caller.room
    if _pending(caller, room, "zone") and (zone := read_zone(text)):
        set_zone(caller, zone)
        return True
    if not (pending := _pending(caller, room, "when")):
        return False
    try:
        when = read_when(text, room.now, caller.person.zone)
    except NeedsZone:
        asks.answer(room, pending[-1], caller.person, text)
        requests.ask_for_zone(caller, f"remind me {text.strip()} about {pending[-1].text}")
        return True
    if when:
        requests.add_reminder(caller, pending[-1].text, when)
        asks.answer(room, pending[-1], caller.person, text)
    return when is not None


def set_zone(caller: Caller, zone: str) -> bool:
    """Remember it, and finish whatever was waiting for it. False if nothing was."""
    caller.person.zone, caller.person.zone_chosen = zone, True
    kept = [(room, asked) for room in caller.rooms for asked in _pending(caller, room, "zone")]
    for room, asked in kept:
        asks.answer(room, asked, caller.person, zone)
        requests.meet(Caller.inside(room, caller.person), asked.text)
    return bool(kept)


def _pending(caller: Caller, room: Room, kind: AskKind) -> list[Ask]:
    return [
        asked
        for asked in asks.open_asks(room, kind)
        if asked.person_id == caller.person.id and asked.expires_at > room.now
    ]


def _option(question: Ask, text: str) -> str | None:
    """An option can be typed in any letter case, or by its number."""
    word = text.strip().rstrip(".!").casefold()
    options = {str(number): option for number, option in enumerate(question.options, 1)}
    if any(option.strip().isdigit() for option in question.options):
        options = {}
    options |= {option.casefold(): option for option in question.options}
    return options.get(word)
