"""Typed answers: to a turn's question or approval, and to a request that lacked something."""

from collections.abc import Sequence

from core.actions import answering, ping_settings
from core.errors import Refused
from core.inbound import reminders, requests, unfinished
from core.inbound.caller import Caller
from core.model import asks, followers
from core.model.conversation import Conversation
from core.parsing.times import NeedsZone, read_whens
from core.parsing.zones import read_zone
from storage.states import AskKind
from storage.tables import Ask, StoredFile, Turn

_VERDICTS = {
    "approve": asks.APPROVE,
    "approved": asks.APPROVE,
    "keep allowing": asks.KEEP_ALLOWING,
    "always allow": asks.KEEP_ALLOWING,
    "reject": asks.REJECT,
    "rejected": asks.REJECT,
}


def answer_approval(caller: Caller, text: str) -> bool:
    here, word = caller.here, text.strip().rstrip(".!").casefold()
    if word in _VERDICTS and (approvals := asks.open_asks(here, AskKind.APPROVAL)):
        if len(approvals) > 1:
            raise Refused("Several commands are waiting. Use the buttons of the one you mean.")
        answering.answer(here, caller.actor, approvals[0], _VERDICTS[word])
        return True
    return False


def answer_question(
    caller: Caller, text: str, files: Sequence[StoredFile], *, in_own_words: bool
) -> bool:
    """Take the text as the answer to an open question. False if it is none.

    Without `in_own_words`, only one of the options counts as an answer.
    """
    here = caller.here
    asked = asks.open_asks(here, AskKind.QUESTION)
    # A question that a turn waits for comes first. The others stay open in the database after their
    # time is up, so that is checked here.
    current = (one for one in asked if one.turn_id or one.expires_at > here.now)
    if not (questions := sorted(current, key=lambda one: not one.turn_id)):
        return False
    question, option = questions[0], _option(questions[0], text)
    # Whatever other members say is a message of its own, unless it is one of the options.
    if answers := bool(option or (in_own_words and _was_asked(caller, question))):
        answering.answer(here, caller.actor, question, option or text, files, caller.quoted)
    return answers


def finish_request(caller: Caller, text: str) -> bool:
    """Take the text as the zone or the time that a request lacked. False if it is neither."""
    here = caller.here
    if _pending(caller, here, AskKind.ZONE) and (zone := read_zone(text)):
        set_zone(caller, zone)
        return True
    if not (pending := _pending(caller, here, AskKind.WHEN)):
        return False
    try:
        whens = read_whens(text, here.now, caller.person.zone)
    except NeedsZone:
        answering.answer(here, caller.actor, pending[-1], text)
        request = f"remind me {text.strip()} about {pending[-1].text}"
        unfinished.ask_for_zone(caller, request, unfinished.audience_of(pending[-1]))
        return True
    if whens:
        timed = [(pending[-1].text, when) for when in whens]
        reminders.add(caller, timed, unfinished.audience_of(pending[-1]))
        answering.answer(here, caller.actor, pending[-1], text)
    return bool(whens)


def set_zone(caller: Caller, zone: str) -> bool:
    """Remember the zone, and finish the requests that waited for it. False if there were none."""
    caller.person.zone, caller.person.zone_chosen = zone, True
    ping_settings.move_digest(caller.ctx, caller.tx, caller.person)
    kept = [
        (here, asked)
        for here in caller.conversations
        for asked in _pending(caller, here, AskKind.ZONE)
    ]
    for here, asked in kept:
        answering.answer(here, caller.actor, asked, zone)
        requests.handle(
            Caller.inside(here, caller.person), asked.text, unfinished.audience_of(asked)
        )
    return bool(kept)


def _was_asked(caller: Caller, question: Ask) -> bool:
    turn = caller.tx.get(Turn, question.turn_id) if question.turn_id else None
    asked = [question.person_id, *(followers.of(turn) if turn else ())]
    return caller.actor.operator or caller.person.id in asked


def _pending(caller: Caller, here: Conversation, kind: AskKind) -> list[Ask]:
    return [
        asked
        for asked in asks.open_asks(here, kind)
        if asked.person_id == caller.person.id and asked.expires_at > here.now
    ]


def _option(question: Ask, text: str) -> str | None:
    """The option that the text names, in any letter case or by its number."""
    word = text.strip().rstrip(".!").casefold()
    options = {str(number): option for number, option in enumerate(question.options, 1)}
    if any(option.strip().isdigit() for option in question.options):
        options = {}
    options |= {option.casefold(): option for option in question.options}
    return options.get(word)
