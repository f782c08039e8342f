"""The agents of a conversation, and the model that each uses there."""

from dataclasses import replace

from core.errors import NotAllowed, NotFound, Refused
from core.model import terminals, worktrees
from core.model.context import Context
from core.model.conversation import Author, Conversation
from core.parsing.names import addressed, named
from core.ports.runner import BUILT_IN, Agent
from storage.tables import ConversationRow, Participant


def participant(here: Conversation, agent_id: str) -> Participant:
    return here.tx.participants.get_or_add(here.id, agent_id)


def lead_of(ctx: Context, row: ConversationRow) -> str:
    return ctx.agents.get(row.lead or "", ctx.default_agent).id


def lead(here: Conversation) -> str:
    return lead_of(here.ctx, here.row)


def present(here: Conversation) -> list[str]:
    """The lead, then the others that have joined, muted or not."""
    joined = (name for name, row in here.tx.participants.of(here.id).items() if row.joined)
    return list(dict.fromkeys([lead(here), *sorted(a for a in joined if a in here.ctx.agents)]))


def others(here: Conversation, agent_id: str) -> list[str]:
    """Those that this agent can hand a turn to. A terminal's agent works alone."""
    if agent_id in terminals.names(here):
        return []
    return [name for name in present(here) if name != agent_id]


def is_muted(here: Conversation, agent_id: str) -> bool:
    found = here.tx.participants.of(here.id).get(agent_id)
    return bool(found and found.muted)


def say_muted(here: Conversation, agent_id: str) -> str:
    return f"{agent_id} is muted. Say {here.hint(f'checkin agent unmute {agent_id}')} first."


def call_in(here: Conversation, text: str) -> list[str]:
    """The agents that a message names. One that is not here yet joins, if named with an @."""
    names = [*present(here), *terminals.names(here)]
    absent = [name for name in here.ctx.agents if name not in (*names, here.ctx.built_in.id)]
    for name in named(text, absent) if absent else ():
        participant(here, name).joined = True
        names.append(name)
        here.changed()
    return addressed(text, names) if len(names) > 1 else []


def can_speak(here: Conversation, agent_id: str) -> bool:
    known = (*present(here), here.ctx.built_in.id, *terminals.names(here))
    return agent_id in known and not is_muted(here, agent_id)


def agent(here: Conversation, agent_id: str) -> Agent:
    """The agent, with the model and the folder that it has in this conversation.

    If it is no longer defined, the lead is returned instead.
    """
    if in_terminal := terminals.agent(here, agent_id):
        return in_terminal
    defined = here.ctx.agents.get(agent_id) or here.ctx.agents[lead(here)]
    defined = worktrees.placed(defined, here.id)
    found = here.tx.participants.of(here.id).get(defined.id)
    if found is None or found.model is None:
        return defined
    backend, model = here.ctx.backend_for(found.model)
    return replace(defined, backend=backend, model=model)


def require_possible(ctx: Context, model: str) -> None:
    if why := ctx.why_impossible(model):
        raise Refused(f"The model “{model}” {why}.")


def has_model(here: Conversation, agent_id: str) -> bool:
    return agent(here, agent_id).backend != BUILT_IN


def serves(here: Conversation, agent_id: str, *, operator: bool) -> bool:
    return operator or not agent(here, agent_id).operators_only


def require_serves(here: Conversation, agent_id: str, *, operator: bool) -> None:
    if not serves(here, agent_id, operator=operator):
        raise NotAllowed(f"{agent_id} works for operators only, since it may act without asking.")


def named_agent(ctx: Context, name: str) -> Agent:
    for candidate in ctx.agents.values():
        if candidate.id.casefold() == name.strip().removeprefix("@").casefold():
            return candidate
    raise NotFound(f"There is no agent {name}. There are: {', '.join(ctx.agents)}.")


def author(here: Conversation, agent_id: str) -> Author:
    """The name is shown only where several agents speak."""
    is_named = len(present(here)) > 1 or agent_id in terminals.names(here)
    return Author(agent_id, agent_id if is_named else "")


def model_name(agent: Agent) -> str:
    """As it would be written in CHECKBACK_MODEL."""
    parts = [None if agent.backend == "api" else agent.backend, agent.model]
    return ":".join(filter(None, parts))
