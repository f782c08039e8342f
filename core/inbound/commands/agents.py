"""Commands about a conversation's agents and their models."""

from collections.abc import Callable

from core import wording
from core.errors import NotAllowed
from core.inbound.caller import Caller
from core.model import agents
from core.model.conversation import Room
from core.ports.runner import Agent
from core.turns import queue, roster

_CHANGES: dict[str, tuple[Callable[[Room, str], str], str]] = {
    "add": (roster.add, "has joined"),
    "remove": (roster.remove, "has left"),
    "mute": (roster.mute, "is muted"),
    "unmute": (roster.add, "can speak again"),
}


def agent(caller: Caller, words: str) -> bool:
    if not words:
        caller.tell("\n".join(_line(caller, defined) for defined in caller.ctx.agents.values()))
        return True
    verb, _, name = words.partition(" ")
    change, outcome = _CHANGES.get(verb.casefold(), (roster.make_lead, "is the lead now"))
    chosen = agents.named_agent(caller.ctx, name if verb.casefold() in _CHANGES else words)
    lost = change(caller.room, chosen.id)
    caller.tell(f"{wording.escape(chosen.id)} {outcome}.{lost}")
    return True


def model(caller: Caller, words: str) -> bool:
    if len(words.split()) > 1:
        return False
    if not words:
        lead = caller.ctx.default_agent if caller.in_channel else _lead(caller.room)
    elif not caller.operator:
        raise NotAllowed("Only an operator can switch the model.")
    else:
        chosen = None if words.casefold() in ("default", "reset") else words.strip("`")
        roster.set_model(caller.room, agents.lead(caller.room), chosen)
        lead = _lead(caller.room)
    caller.tell(f"{wording.escape(lead.id)} runs on {wording.code(agents.model_name(lead))}.")
    return True


def _lead(room: Room) -> Agent:
    return agents.agent(room, agents.lead(room))


def _line(caller: Caller, defined: Agent) -> str:
    turns = (queue.running(room.tx, room.id) for room in caller.rooms)
    busy = any(turn and turn.agent_id == defined.id for turn in turns)
    facts = ["busy" if busy else "idle"]
    if not caller.in_channel:
        room = caller.room
        defined = agents.agent(room, defined.id)
        if defined.id == agents.lead(room):
            facts.append("the lead")
        elif defined.id in agents.present(room):
            facts.append("muted" if agents.seat(room, defined.id).muted else "here")
    name, runs_on = wording.escape(defined.id), wording.code(agents.model_name(defined))
    return f"- **{name}** · {runs_on} · {', '.join(facts)}"
