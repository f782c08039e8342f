"""Changing which agents are in a conversation, and their models."""

from core import wording
from core.actions import turn_endings
from core.actions.common import acted, confirm, require_operator
from core.errors import Refused
from core.model import agents, audit, terminals, turn_queue
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import Cause, EndReason


def make_lead(here: Conversation, actor: Actor, agent_id: str) -> str:
    """Make the agent the lead. The earlier lead leaves, unless it had also joined as a guest."""
    earlier = agents.lead(here)
    here.row.lead = agent_id
    terminals.leave(here)
    agents.participant(here, agent_id).muted = False
    lost = "" if earlier in agents.present(here) else _end_work_of(here, actor, earlier)
    return _confirm(here, actor, agent_id, f"is the lead now.{lost}")


def add(here: Conversation, actor: Actor, agent_id: str) -> str:
    participant = agents.participant(here, agent_id)
    outcome = "can speak again." if participant.muted else "has joined."
    participant.joined, participant.muted = True, False
    return _confirm(here, actor, agent_id, outcome)


def remove(here: Conversation, actor: Actor, agent_id: str) -> str:
    _require_guest(here, agent_id)
    participant = agents.participant(here, agent_id)
    participant.joined = participant.muted = False
    return _confirm(here, actor, agent_id, f"has left.{_end_work_of(here, actor, agent_id)}")


def mute(here: Conversation, actor: Actor, agent_id: str) -> str:
    _require_guest(here, agent_id)
    agents.participant(here, agent_id).muted = True
    return _confirm(here, actor, agent_id, f"is muted.{_end_work_of(here, actor, agent_id)}")


def set_model(here: Conversation, actor: Actor, agent_id: str, model: str | None) -> None:
    require_operator(actor, "switch the model")
    if model:
        agents.require_possible(here.ctx, model)
    participant = agents.participant(here, agent_id)
    participant.model, participant.history_chars = model, None
    acted(here, actor)
    audit.record(here, actor, "model", f"{agent_id}: {model or 'default'}")
    here.changed()


def _confirm(here: Conversation, actor: Actor, agent_id: str, outcome: str) -> str:
    here.changed()
    audit.record(here, actor, "agent", f"{agent_id} {outcome.partition('.')[0]}")
    return confirm(here, actor, f"{wording.escape(agent_id)} {outcome}")


def _require_guest(here: Conversation, agent_id: str) -> None:
    if agent_id == agents.lead(here):
        raise Refused(f"{agent_id} is the lead, which always stays. Make another the lead first.")
    if agent_id not in agents.present(here):
        raise Refused(f"{agent_id} is not in this conversation.")


def _end_work_of(here: Conversation, actor: Actor, agent_id: str) -> str:
    """End what the agent has going, and return that in words."""
    lost, said = [wait for wait in waits.open_waits(here) if wait.agent_id == agent_id], ""
    for turn in turn_queue.unfinished(here):
        if turn.agent_id != agent_id:
            continue
        if turn.cause == Cause.PERSON and not turn.claims:
            # The lead answers instead. A member who causes that must not get to choose which
            # agent uses an operator's rights, so the turn loses them.
            turn.agent_id, turn.operator = agents.lead(here), turn.operator and actor.operator
        elif turn.claims or turn.cause != Cause.SCHEDULE:
            turn_endings.cancel(here, turn)
            said = f" Stopped the reply of {wording.escape(agent_id)}." if turn.claims else said
    for wait in waits.open_waits(here):
        if wait.agent_id == agent_id:
            waits.end(here, wait, EndReason.AGENT_LEFT, f"{actor.name} took its agent out")
    if lost:
        said += f" Stopped {wording.counted(len(lost), 'check-in')}: {cards.subjects(lost)}."
    return said
