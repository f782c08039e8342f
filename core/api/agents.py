"""The agents, and who of them is in a conversation."""

from dataclasses import replace

from pydantic import Field

from core.actions import roster
from core.api.forms import Form, Name
from core.api.operations import owner, reads, reads_in, writes_in
from core.api.responses import Agents, AgentView, Outcome, ParticipantView, Roster, Standing
from core.errors import Refused
from core.model import agents, turn_queue
from core.model.context import Context
from core.model.conversation import Conversation
from storage.transaction import Transaction


class ParticipantChange(Form):
    standing: Standing | None = None
    model: Name | None = Field(None, description="Null takes the override back.")


class ModelChoice(Form):
    model: Name


@reads
def listed(ctx: Context, tx: Transaction) -> Agents:
    """List the agents, and who of them is busy anywhere."""
    busy = {turn.agent_id for turn in tx.turns.running_anywhere()}
    return Agents(
        agents=[
            AgentView(
                id=agent.id,
                model=agents.model_name(agent),
                busy=agent.id in busy,
                default=agent is ctx.default_agent,
            )
            for agent in ctx.agents.values()
        ]
    )


async def check_model(ctx: Context, asked: ModelChoice) -> Outcome:
    """Refuse a model that this node cannot run, such as for want of a key. No model is called."""
    agents.require_possible(ctx, asked.model.strip())
    backend, model = ctx.backend_for(asked.model)
    trial = replace(ctx.default_agent, backend=backend, model=model)
    if why := await ctx.runners[backend].check(trial):
        raise Refused(why)
    return Outcome()


@reads_in
def show_roster(here: Conversation) -> Roster:
    """List every agent as it stands in a conversation."""
    return _roster(here)


@writes_in
def change_participant(here: Conversation, agent_id: str, asked: ParticipantChange) -> Roster:
    """Add, remove or mute an agent, make it the lead, or override its model."""
    agent_id = agents.named_agent(here.ctx, agent_id).id
    if "model" in asked.model_fields_set:
        roster.set_model(here, owner(here.tx), agent_id, asked.model and asked.model.strip())
    if asked.standing and asked.standing != _standing(here, agent_id):
        change = {
            "lead": roster.make_lead,
            "here": roster.add,
            "muted": roster.mute,
            "absent": roster.remove,
        }[asked.standing]
        change(here, owner(here.tx), agent_id)
    return _roster(here)


def _roster(here: Conversation) -> Roster:
    turn = turn_queue.running(here)
    return Roster(
        agents=[
            ParticipantView(
                id=name,
                model=agents.model_name(agent := agents.agent(here, name)),
                overridden=agent is not defined,
                busy=turn is not None and turn.agent_id == name,
                standing=_standing(here, name),
            )
            for name, defined in here.ctx.agents.items()
        ]
    )


def _standing(here: Conversation, agent_id: str) -> Standing:
    if agent_id == agents.lead(here):
        return "lead"
    if agent_id not in agents.present(here):
        return "absent"
    return "muted" if agents.is_muted(here, agent_id) else "here"
