"""Commands about the turn in progress, the queue behind it, and turns gone by."""

import re

from sqlmodel import col, func, select

from core import wording
from core.errors import NotAllowed, NotFound, Refused
from core.inbound import routing
from core.inbound.caller import Caller
from core.jobs import records
from core.model import asks, people
from core.model.conversation import Room
from core.parsing.durations import say_duration
from core.turns import queue
from core.waits import check_ins, limits
from storage.tables import Message, Step, Turn

_QUEUE_CHANGE = re.compile(r"(edit|cancel)\s+#?(\d{1,6})(?:\s+(.+))?", re.IGNORECASE | re.DOTALL)


def status(caller: Caller, _: str) -> bool:
    caller.tell("\n\n".join(map(_status, caller.rooms)) or "Nothing is going on in this channel.")
    return True


def steer(caller: Caller, words: str) -> bool:
    if not words:
        raise Refused("Say what to tell the agent, such as /checkin steer use staging.")
    routing.give_turns(caller, words, steer=True)
    return True


def queued(caller: Caller, words: str) -> bool:
    room = caller.room
    waiting = queued_messages(room)
    if not words:
        lines = (
            f"{n}. {wording.escape(people.name_of(room.tx, turn.requester_id))}: "
            f"{wording.escape(wording.shorten(turn.text, 200))}"
            for n, turn in enumerate(waiting, 1)
        )
        caller.tell("\n".join(lines) or "No messages are waiting.")
        return True
    if not (change := _QUEUE_CHANGE.fullmatch(words)):
        return False
    number = int(change[2])
    if not 1 <= number <= len(waiting):
        raise NotFound(f"No message {number} is waiting. /checkin queue lists them.")
    if change[1].casefold() == "cancel":
        cancel_queued(caller, waiting[number - 1])
        caller.tell(f"Stopped message {number}: it will not be sent.")
    else:
        edit_queued(caller, waiting[number - 1], change[3] or "")
        caller.tell(f"Changed message {number}.")
    return True


def queued_messages(room: Room) -> list[Turn]:
    return [t for t in queue.queued(room.tx, room.id) if t.cause == "person" and not t.claims]


def edit_queued(caller: Caller, turn: Turn, text: str) -> None:
    """Only by its author, since it runs in their name and with their rights."""
    if turn.requester_id != caller.person.id:
        raise NotAllowed("Only whoever wrote a message can edit it.")
    if not text.strip():
        raise Refused("Give the message's new text.")
    turn.text = text
    caller.room.edit(turn.message_number, text=text)
    queue.announce(caller.room, turn)


def cancel_queued(caller: Caller, turn: Turn) -> None:
    if not (caller.operator or turn.requester_id == caller.person.id):
        raise NotAllowed("Only an operator, or whoever wrote a message, can cancel it.")
    caller.room.edit(turn.message_number, label="Cancelled before it was sent")
    queue.close(caller.room, turn, "cancelled")


def retry(caller: Caller, _: str) -> bool:
    failed = select(Turn).where(Turn.conversation_id == caller.room.id, Turn.status == "failed")
    turn = caller.tx.first(failed.order_by(col(Turn.id).desc()))
    if turn is None:
        raise NotFound("No turn has failed here.")
    retry_turn(caller, turn)
    return True


def retry_turn(caller: Caller, turn: Turn) -> None:
    """The same turn again, so that it knows which tools have already run."""
    room = caller.room
    if turn.status != "failed":
        raise Refused("That has been tried again already.")
    turn.status, turn.claims, turn.ended_at, turn.stops = "queued", 1, None, []
    turn.started_at, turn.progress_number = room.now, None
    turn.operator = turn.operator and caller.operator
    queue.announce(room, turn)
    if (wait := check_ins.find(room, turn.check_in_id)) and wait.status == "ended":
        wait.ended_at = wait.ended_why = None
        check_ins.move(room, wait, "queued", f"retried by {caller.person.name}")
    notices = select(Message.number).where(
        Message.conversation_id == room.id, Message.turn_id == turn.id, Message.state == "failed"
    )
    for number in room.tx.all(notices):
        room.edit(number, buttons=())


def usage(caller: Caller, _: str) -> bool:
    automatic = col(Turn.cause) != "person"
    rows = caller.tx.session.exec(
        select(automatic, func.count(), func.sum(Turn.tokens_in), func.sum(Turn.tokens_out))
        .where(col(Turn.conversation_id).in_([room.id for room in caller.rooms]))
        .where(Turn.claims > 0)
        .group_by(automatic)
        .order_by(automatic)
    ).all()
    lines = [
        f"- {'Automatic' if is_automatic else 'Started by people'}: "
        f"{wording.counted(turns, 'turn')}, {tokens_in:,} tokens in, {tokens_out:,} out"
        for is_automatic, turns, tokens_in, tokens_out in rows
    ]
    total = sum(tokens_in + tokens_out for _, _, tokens_in, tokens_out in rows)
    caller.tell("\n".join([f"{wording.counted(total, 'token')} used here.", "", *lines]))
    return True


def _status(room: Room) -> str:
    title = f"**{wording.escape(wording.shorten(room.conversation.title, 60))}**: "
    facts = [
        wording.counted(len(queued_messages(room)), "message") + " waiting",
        wording.counted(len(check_ins.listed(room.tx, room.id)), "check-in") + " open",
        wording.counted(len(records.running(room)), "job") + " running",
        wording.counted(max(0, limits.turns_left(room)), "automatic turn") + " left",
    ]
    return f"{title if room.conversation.title else ''}{_doing(room)} {', '.join(facts)}."


def _doing(room: Room) -> str:
    turn = queue.running(room.tx, room.id)
    if turn is None:
        return "Idle."
    busy = f"{turn.agent_id} has been busy for {say_duration(room.now - (turn.started_at or 0))}"
    if waiting := asks.open_asks(room, "approval", "question"):
        return f"{busy}, and its {waiting[0].kind} is waiting."
    tools = room.tx.all(select(Step.tool).where(Step.turn_id == turn.id).order_by(col(Step.id)))
    last = f", and last used {wording.code(tools[-1])}" if tools else ""
    return f"{busy}{last}." + (" It is possibly stuck." if room.conversation.possibly_stuck else "")
