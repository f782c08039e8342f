"""Changing who plays in a conversation."""

from core import wording
from core.errors import Refused
from core.model import agents
from core.model.conversation import Room
from core.turns import outcomes, queue
from core.waits import cards, check_ins


def make_lead(room: Room, agent_id: str) -> str:
    """The earlier lead leaves, unless it had joined in its own right. Returns what it lost."""
    earlier = agents.lead(room)
    room.conversation.lead = agent_id
    agents.seat(room, agent_id).muted = False
    room.changed()
    return "" if earlier in agents.present(room) else _silence(room, earlier, "left")


def add(room: Room, agent_id: str) -> str:
    seat = agents.seat(room, agent_id)
    seat.joined, seat.muted = True, False
    room.changed()
    return ""


def remove(room: Room, agent_id: str) -> str:
    _require_guest(room, agent_id)
    seat = agents.seat(room, agent_id)
    seat.joined = seat.muted = False
    return _silence(room, agent_id, "left")


def mute(room: Room, agent_id: str) -> str:
    _require_guest(room, agent_id)
    agents.seat(room, agent_id).muted = True
    return _silence(room, agent_id, "was muted")


def set_model(room: Room, agent_id: str, model: str | None) -> None:
    if model:
        room.ctx.backend_for(model)
    agents.seat(room, agent_id).model = model
    room.changed()


def _require_guest(room: Room, agent_id: str) -> None:
    if agent_id == agents.lead(room):
        raise Refused(f"{agent_id} is the lead, which always stays. Make another the lead first.")
    if agent_id not in agents.present(room):
        raise Refused(f"{agent_id} is not in this conversation.")


def _silence(room: Room, agent_id: str, what_happened: str) -> str:
    lost = [wait for wait in check_ins.live(room) if wait.agent_id == agent_id]
    for wait in lost:
        check_ins.end(room, wait, f"its agent {what_happened}")
    for turn in queue.unfinished(room):
        if turn.agent_id != agent_id:
            continue
        if turn.cause == "person" and not turn.claims:
            turn.agent_id = agents.lead(room)  # somebody still has to answer
        else:
            outcomes.cancel(room, turn)
    room.changed()
    subjects = ", ".join(map(cards.subject, lost))
    return f" Stopped {wording.counted(len(lost), 'check-in')}: {subjects}." if lost else ""
