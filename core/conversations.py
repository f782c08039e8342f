"""How a conversation ends, moves or comes back."""

from sqlmodel import col, delete, select

from core.jobs import records
from core.model import asks
from core.model.conversation import Room, find_room
from core.schedules import timetable
from core.turns import outcomes, queue
from core.waits import check_ins
from storage.tables import Ask, CheckIn, Event, Member, Message, Schedule, Seat, Step, Turn


def archive(room: Room) -> None:
    room.conversation.archived = True
    _wind_up(room, "the conversation was archived")


def lose(room: Room, why: str) -> None:
    """The platform takes no more posts here."""
    room.conversation.gone = room.ctx.secrets.redact(why)
    owed = select(Message).where(Message.conversation_id == room.id)
    for message in room.tx.all(owed.where(col(Message.outbox).is_not(None))):
        message.outbox, message.failure = None, room.conversation.gone
    _wind_up(room, f"the chat is gone: {room.conversation.gone}")


def remove(room: Room) -> None:
    """Delete it and all that it holds. Its jobs are stopped, as nothing could reach them after."""
    _wind_up(room, "the conversation was deleted")
    for job in records.running(room):
        records.stop(room, job, "the deletion of the conversation")
    room.tx.session.flush()
    for table in (Ask, CheckIn, Event, Member, Message, Schedule, Seat, Step, Turn):
        room.tx.session.exec(delete(table).where(col(table.conversation_id) == room.id))
    room.tx.remove(room.conversation)
    room.emit("chat.conversation.deleted")


def revive(room: Room) -> None:
    """A person has written here, so it is neither gone nor put away."""
    conversation = room.conversation
    if conversation.archived or conversation.gone or not conversation.listed:
        conversation.archived, conversation.gone, conversation.listed = False, None, True
        room.changed()


def readdress(room: Room, address: str, channel: str | None = None) -> None:
    """If a message from the new address came first and began a conversation, this one wins."""
    other = find_room(room.ctx, room.tx, room.conversation.platform, address)
    if other and other.id != room.id:
        other.conversation.address = other.id
        lose(other, "it is part of another conversation now")
        room.tx.session.flush()
    room.conversation.address = address
    room.conversation.channel = channel or room.conversation.channel


def _wind_up(room: Room, why: str) -> None:
    for wait in check_ins.live(room):
        check_ins.end(room, wait, why)
    for turn in queue.unfinished(room):
        outcomes.cancel(room, turn)
    timetable.cancel_everything(room, why)
    asks.lapse_all(room, f"This has lapsed: {why}.")
    room.changed()
