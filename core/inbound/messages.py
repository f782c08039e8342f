"""What a message means: a stop, a command, an answer, a request that needs no model, or a turn."""

import re
from collections.abc import Sequence

from core import wording
from core.actions import stopping
from core.errors import Refused
from core.inbound import answers, pieces, reminders, requests, routing, stops, voices
from core.inbound.caller import Caller
from core.inbound.commands import following, table, turns
from core.inbound.uploads import Fetched
from core.model import limits, turn_queue
from core.model.conversation import Author, Conversation
from core.parsing.statuses import asks_for_status
from core.parsing.stops import read_stop
from core.ports.bridge import Reach, Said
from storage.states import MessageKind
from storage.tables import Message, StoredFile

_COMMAND = re.compile(r"\s*(?:/check-?in|checkin)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


def hear_said(caller: Caller, said: Said, fetched: Fetched, *, before_restore: bool) -> None:
    text = "\n\n".join(filter(None, [said.text, *fetched.spoken]))
    caller.said, faults = said, fetched.faults
    if said.reach == Reach.OVERHEARD and read_stop(text):
        # People also tell each other to stop, so it counts only where there is something to stop.
        if not (
            stops.is_for_a_colleague(caller, text)
            or following.handle_words(caller, text)
            or stopping.is_idle(caller.here)
        ):
            stops.obey(caller, read_stop(text))
        return
    has_content = text.strip() or fetched.files or caller.quoted
    if said.unreadable and (has_content or said.reach == Reach.ADDRESSED):
        faults = [*faults, f"I cannot read {said.unreadable}."]
    if has_content:
        aside = said.reach == Reach.OVERHEARD or (
            said.mentions_person
            and said.reach != Reach.ADDRESSED
            and not reminders.is_for_others(caller, text)
        )
        hear(caller, text, fetched.files, aside=aside, before_restore=before_restore)
    elif not faults and said.reach == Reach.ADDRESSED:
        caller.tell("Say what you need, or `/checkin help` to see what I can do.")
    for fault in faults:
        caller.tell(wording.escape(fault))


def hear(
    caller: Caller,
    text: str,
    files: Sequence[StoredFile] = (),
    *,
    mirror: bool = False,
    aside: bool = False,
    steer: bool | None = None,
    before_restore: bool = False,
) -> Message:
    """Store a person's message and act on it. `aside` words were meant for another person."""
    limits.require_size(caller.ctx, text)
    is_context = caller.said is not None and voices.is_context(caller, caller.said, text)
    message = record(caller, caller.here, text, files, mirror=mirror)
    caller.message_number = message.number
    match = _COMMAND.fullmatch(text)
    try:
        if before_restore:
            _skip(caller, request_in(text), aside=aside)
        elif match:
            command(caller, match[1] or "", files)
        elif _obey(caller, text) or pieces.join(caller, text, files):
            pass
        elif aside or not _handle_without_a_turn(caller, text, files, steer, is_context=is_context):
            routing.give_turns(caller, text, files, aside=aside or is_context, steer=steer)
    except Refused as refusal:
        caller.tell(wording.escape(str(refusal)))
    return message


def command(caller: Caller, text: str, files: Sequence[StoredFile] = ()) -> None:
    """Act on `/checkin text`. Text that is no command is a request like any other."""
    try:
        obeyed = following.handle_words(caller, text) or table.run(caller, text)
        if not (obeyed or stops.obey(caller, read_stop(text)) or requests.handle(caller, text)):
            routing.give_turns(caller, text, files)
    except Refused as refusal:
        caller.tell(wording.escape(str(refusal)))


def request_in(text: str) -> str:
    """The words that an agent gets of a message, which may have come through `/checkin`."""
    match = _COMMAND.fullmatch(text)
    return (match[1] or "") if match else text


def record(
    caller: Caller, here: Conversation, text: str, files: Sequence[StoredFile] = (), *, mirror: bool
) -> Message:
    """Store the message. `mirror` also posts it, for one that was not written in the thread."""
    quotes = caller.said.quotes if caller.said else ()
    text = text or "".join(f"> {wording.shorten(quote.text, 200)}" for quote in quotes[:1])
    if not here.row.title:
        here.set_title(text, 80)
    writer = caller.author or caller.person
    author = Author(writer.id, writer.name)
    return here.post(
        MessageKind.PERSON, text, deliver=mirror, files=files, author=author, key=caller.key
    )


def _obey(caller: Caller, text: str) -> bool:
    """Act on a wish to follow, to unfollow or to stop. False if the text is none of those.

    Following is tried first, since "stop pinging me" must not end a wait that others follow.
    """
    if stops.is_for_a_colleague(caller, text):
        return False
    return following.handle_words(caller, text) or stops.obey(caller, read_stop(text))


def _handle_without_a_turn(
    caller: Caller, text: str, files: Sequence[StoredFile], steer: bool | None, *, is_context: bool
) -> bool:
    return (
        _tell_status(caller, text)
        or answers.finish_request(caller, text)
        or requests.handle(caller, text, is_context=is_context)
        or answers.answer_approval(caller, text)
        # What was expressly sent for after the reply is no answer to a question within it.
        or (
            steer is not False
            and answers.answer_question(caller, text, files, in_own_words=not is_context)
        )
    )


def _tell_status(caller: Caller, text: str) -> bool:
    """Answer "status?" during a turn at once, since the agent could only answer afterwards."""
    if is_asked := asks_for_status(text) and turn_queue.running(caller.here) is not None:
        caller.tell(turns.doing(caller.here))
    return is_asked


def _skip(caller: Caller, text: str, *, aside: bool) -> None:
    """Skip a message from before a restore, which may have been acted on. Obey only a stop."""
    if not ((read_stop(text) and _obey(caller, text)) or aside):
        caller.tell(
            f"I skipped “{wording.escape(wording.shorten(text, 100))}”: it was written before my "
            "database was restored, and may have been done already. If it was not, send it again."
        )
