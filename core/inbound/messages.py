"""What a message means: a stop, a command, an answer, a plain request, or a turn."""

import re
from collections.abc import Sequence

from core import wording
from core.errors import OverLimit, Refused
from core.inbound import answers, requests, routing, stops
from core.inbound.caller import Caller
from core.inbound.commands import table
from core.model.conversation import Room
from core.parsing.stops import read_stop
from storage.tables import Message

_COMMAND = re.compile(r"\s*(?:/check-?in|checkin)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


def hear(
    caller: Caller,
    text: str,
    files: Sequence[dict[str, str]] = (),
    *,
    mirror: bool = False,
    aside: bool = False,
    steer: bool | None = None,
) -> Message:
    """Store a person's message and act on it. `aside` words were meant for another person."""
    require_size(caller, text)
    message = record(caller, caller.room, text, files, mirror=mirror)
    caller.message_number = message.number
    if match := _COMMAND.fullmatch(text):
        command(caller, match[1] or "", files)
        return message
    try:
        if not (stops.obey(caller, read_stop(text)) or (not aside and _settled(caller, text))):
            routing.give_turns(caller, text, files, aside=aside, steer=steer)
    except Refused as refusal:
        caller.tell(wording.escape(str(refusal)))
    return message


def command(caller: Caller, text: str, files: Sequence[dict[str, str]] = ()) -> None:
    """`/checkin text`. Whatever is no command is a request like any other."""
    try:
        obeyed = table.run(caller, text) or stops.obey(caller, read_stop(text))
        if not (obeyed or requests.meet(caller, text)):
            routing.give_turns(caller, text, files)
    except Refused as refusal:
        caller.tell(wording.escape(str(refusal)))


def record(
    caller: Caller, room: Room, text: str, files: Sequence[dict[str, str]] = (), *, mirror: bool
) -> Message:
    """With `mirror`, it was not written in its thread, and is posted there."""
    conversation = room.conversation
    if not conversation.title:
        conversation.title = wording.shorten(room.ctx.secrets.redact(text), 80)
        room.changed()
    person = caller.person
    return room.post(
        "person",
        text,
        deliver=mirror,
        files=list(files),
        author_id=person.id,
        author_name=person.name,
    )


def require_size(caller: Caller, text: str) -> None:
    most = caller.ctx.rules.max_message_chars
    if len(text) > most:
        raise OverLimit(f"A message can have {most:,} characters, and this has {len(text):,}.")


def _settled(caller: Caller, text: str) -> bool:
    return (
        answers.finish_request(caller, text)
        or requests.meet(caller, text)
        or answers.answer_turn(caller, text)
    )
