"""How much may happen in a conversation before a person has to speak again."""

from sqlmodel import col

from core import wording
from core.errors import OverLimit
from core.model import agents
from core.model.conversation import Room
from core.model.people import OWNER_ID
from core.waits import check_ins
from storage.tables import CheckIn, Schedule


def check_ins_left(room: Room, agent_id: str) -> int:
    rules = room.ctx.rules
    return min(
        rules.check_in_max_chain - agents.seat(room, agent_id).check_ins_used,
        rules.check_in_max_room - room.conversation.check_ins_used,
    )


def spend_check_in(room: Room, agent_id: str) -> None:
    agents.seat(room, agent_id).check_ins_used += 1
    room.conversation.check_ins_used += 1


def check_in_limit(room: Room, agent_id: str) -> str:
    """The limit that was met, in words."""
    rules = room.ctx.rules
    if agents.seat(room, agent_id).check_ins_used >= rules.check_in_max_chain:
        return f"the limit of {wording.counted(rules.check_in_max_chain, 'check-in')} in a row"
    return f"this conversation's limit of {wording.counted(rules.check_in_max_room, 'check-in')}"


def turns_left(room: Room) -> int:
    return room.ctx.rules.continuation_limit - room.conversation.automatic_turns


def turn_limit(room: Room) -> str:
    turns = wording.counted(room.ctx.rules.continuation_limit, "turn")
    return f"the limit of {turns} without a message from a person"


def first_ping(room: Room, person_id: str) -> list[str]:
    """Whom a notice of a limit pings: however many limits are met, each person once."""
    if person_id in room.conversation.told_of_limit:
        return []
    room.conversation.told_of_limit = [*room.conversation.told_of_limit, person_id]
    return [person_id]


def notify(room: Room, person_id: str, text: str) -> None:
    room.post("notice", f"⏸ {text}", ping=first_ping(room, person_id))


def reset(room: Room) -> None:
    room.conversation.automatic_turns = 0
    room.conversation.check_ins_used = 0
    room.conversation.told_of_limit = []
    for seat in agents.all_seats(room.tx, room.id):
        seat.check_ins_used = 0


def require_room_for_wait(room: Room, person_id: str) -> None:
    if person_id == OWNER_ID:
        return
    most = room.ctx.rules.max_waits_per_person
    waits = room.tx.count(
        CheckIn, CheckIn.requester_id == person_id, col(CheckIn.status).in_(check_ins.LIVE)
    ) + room.tx.count(
        Schedule, Schedule.requester_id == person_id, col(Schedule.status).in_(("armed", "held"))
    )
    if waits >= most:
        raise OverLimit(f"One person can have {most} waits and schedules open. Cancel one first.")
