"""Commands about a conversation's agents and their models."""

from core import wording
from core.actions import roster
from core.inbound.caller import Caller
from core.model import agents, terminals, turn_queue
from core.model.conversation import Conversation
from core.ports.runner import Agent

_CHANGES = {"add": roster.add, "remove": roster.remove, "mute": roster.mute, "unmute": roster.add}
_MOST_TERMINALS = 10


def agent(caller: Caller, words: str) -> bool:
    if not words:
        lines = [_line(caller, defined) for defined in caller.ctx.agents.values()]
        caller.tell("\n".join(lines + ([] if caller.in_channel else _terminals(caller.here))))
        return True
    verb, _, name = words.partition(" ")
    change = _CHANGES.get(verb.casefold(), roster.make_lead)
    chosen = agents.named_agent(caller.ctx, name if verb.casefold() in _CHANGES else words)
    change(caller.here, caller.actor, chosen.id)
    return True


def model(caller: Caller, words: str) -> bool:
    if len(words.split()) > 1:
        return False
    if not words:
        lead = caller.ctx.default_agent if caller.in_channel else _lead(caller.here)
    else:
        chosen = None if words.casefold() in ("default", "reset") else words.strip("`")
        roster.set_model(caller.here, caller.actor, agents.lead(caller.here), chosen)
        lead = _lead(caller.here)
    caller.tell(f"{wording.escape(lead.id)} runs on {wording.code(agents.model_name(lead))}.")
    return True


def _lead(here: Conversation) -> Agent:
    return agents.agent(here, agents.lead(here))


def _line(caller: Caller, defined: Agent) -> str:
    turns = (turn_queue.running(here) for here in caller.conversations)
    busy = any(turn and turn.agent_id == defined.id for turn in turns)
    facts = ["busy" if busy else "idle"]
    if not caller.in_channel:
        here = caller.here
        defined = agents.agent(here, defined.id)
        if defined.id == agents.lead(here):
            facts.append("the lead")
        elif defined.id in agents.present(here):
            facts.append("muted" if agents.is_muted(here, defined.id) else "here")
    name, runs_on = wording.escape(defined.id), wording.code(agents.model_name(defined))
    return f"- **{name}** · {runs_on} · {', '.join(facts)}"


def _terminals(here: Conversation) -> list[str]:
    links = ((name, terminals.link_of(here, name)) for name in terminals.names(here))
    return [
        f"- **{wording.escape(name)}** · in a terminal · {wording.code(link.resume_command, 300)}"
        for name, link in links
        if link
    ][-_MOST_TERMINALS:]
