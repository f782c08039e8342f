"""Editing or cancelling a person's message while it still waits for its turn."""

from dataclasses import replace

from core import wording
from core.actions.common import acted, require_requester
from core.errors import NotAllowed, Refused
from core.model import agents, limits, turn_queue
from core.model.actor import Actor, Delegation
from core.model.conversation import Conversation
from core.parsing.names import addressed
from storage.states import TurnStatus
from storage.tables import Turn


def edit(here: Conversation, actor: Actor, turn: Turn, text: str) -> None:
    """Change a waiting message. Only its author may, since it runs with their rights."""
    if turn.requester_id != actor.person_id:
        raise NotAllowed("Only whoever wrote a message can edit it.")
    if not text.strip():
        raise Refused("Give the message's new text.")
    limits.require_size(here.ctx, text)
    addressees = _addressees(here, turn, text)
    acted(here, actor)
    here.edit(turn.message_number, text=text)
    waiting = {one.agent_id: one for one in turn_queue.queued_with(here, turn)}
    for agent_id in addressees:
        one = waiting.pop(agent_id, None) or _copy_for(here, turn, agent_id)
        one.text = text
        turn_queue.announce(here, one)
    for left_out in waiting.values():
        turn_queue.close(here, left_out, TurnStatus.CANCELLED)


def cancel(here: Conversation, actor: Actor, turn: Turn) -> None:
    """Cancel the message for every agent that it still waits for."""
    require_requester(actor, turn.requester_id, "cancel a message")
    acted(here, actor)
    waiting = turn_queue.queued_with(here, turn)
    spared = ", ".join(wording.escape(one.agent_id) for one in waiting)
    to = f" to {spared}" if turn_queue.heard_by(here, turn) else ""
    here.edit(turn.message_number, label=f"Cancelled before it was sent{to}")
    for one in waiting:
        turn_queue.close(here, one, TurnStatus.CANCELLED)


def _addressees(here: Conversation, turn: Turn, text: str) -> list[str]:
    """The agents that the message goes to with this text, except those that have had it."""
    if turn.agent_id == here.ctx.built_in.id and turn.agent_id not in agents.present(here):
        return [turn.agent_id]  # it is `/checkin run`, where an @ is part of the command
    named_before = addressed(turn.text, agents.present(here))
    chosen = agents.call_in(here, text) or [agents.lead(here) if named_before else turn.agent_id]
    if muted := next((name for name in chosen if agents.is_muted(here, name)), None):
        raise Refused(agents.say_muted(here, muted))
    heard = turn_queue.heard_by(here, turn)
    if not (left := [name for name in chosen if name not in heard]):
        raise Refused(f"{', '.join(heard)} has had that message already. Send a new one.")
    return left


def _copy_for(here: Conversation, turn: Turn, agent_id: str) -> Turn:
    copy = turn_queue.enqueue(
        here,
        turn.cause,
        replace(Delegation.of(turn), agent_id=agent_id),
        files=turn.files,
        message_number=turn.message_number,
        steer=turn.steer,
        stopped=turn.stopped,
    )
    copy.quoted, copy.event_key = turn.quoted, turn.event_key
    copy.sent_at, copy.zone = turn.sent_at, turn.zone
    return copy
