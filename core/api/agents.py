"""The agents, who of them is in a conversation, and what they have used."""

from typing import Literal

from pydantic import Field
from sqlmodel import col, func, select

from core.api.forms import Form, Name
from core.api.operations import reads, reads_room, writes_room
from core.model import agents
from core.model.context import Context
from core.model.conversation import Room
from core.model.views import View
from core.turns import queue, roster
from storage.tables import Turn
from storage.transaction import Transaction, fixed

Standing = Literal["lead", "here", "muted", "absent"]


class AgentView(View):
    id: str
    model: str
    busy: bool
    default: bool


class Agents(View):
    agents: list[AgentView]


class SeatView(View):
    id: str
    model: str
    overridden: bool
    busy: bool
    standing: Standing


class Roster(View):
    agents: list[SeatView]


class SeatChange(Form):
    standing: Standing | None = None
    model: Name | None = Field(None, description="Null takes the override back.")


class Spent(View):
    turns: int = 0
    tokens_in: int = 0
    tokens_out: int = 0


class Usage(View):
    by_people: Spent
    automatic: Spent


class Scope(Form):
    conversation_id: Name | None = None


@reads
def listed(ctx: Context, tx: Transaction) -> Agents:
    """List the agents, and who of them is busy anywhere."""
    busy = set(tx.all(select(Turn.agent_id).where(Turn.status == fixed("running"))))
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


@reads_room
def show_roster(room: Room) -> Roster:
    """List every agent as it stands in a conversation."""
    return _roster(room)


@writes_room
def change_seat(room: Room, agent_id: str, asked: SeatChange) -> Roster:
    """Add, remove or mute an agent, make it the lead, or override its model."""
    agent_id = agents.named_agent(room.ctx, agent_id).id
    if "model" in asked.model_fields_set:
        roster.set_model(room, agent_id, asked.model and asked.model.strip())
    if asked.standing and asked.standing != _standing(room, agent_id):
        change = {
            "lead": roster.make_lead,
            "here": roster.add,
            "muted": roster.mute,
            "absent": roster.remove,
        }[asked.standing]
        if lost := change(room, agent_id):
            room.post("notice", lost.strip())
    return _roster(room)


async def usage(ctx: Context, asked: Scope) -> Usage:
    """Count turns and tokens, everywhere or in one conversation."""
    if asked.conversation_id:
        return await _usage_here(ctx, asked.conversation_id)
    return await ctx.db.read(_usage)


@reads_room
def _usage_here(room: Room) -> Usage:
    return _usage(room.tx, Turn.conversation_id == room.id)


def _usage(tx: Transaction, *where: bool) -> Usage:
    automatic = col(Turn.cause) != "person"
    sums = select(automatic, func.count(), func.sum(Turn.tokens_in), func.sum(Turn.tokens_out))
    rows = tx.session.exec(sums.where(Turn.claims > 0, *where).group_by(automatic))
    spent = {bool(row[0]): Spent(turns=row[1], tokens_in=row[2], tokens_out=row[3]) for row in rows}
    return Usage(by_people=spent.get(False, Spent()), automatic=spent.get(True, Spent()))


def _roster(room: Room) -> Roster:
    turn = queue.running(room.tx, room.id)
    return Roster(
        agents=[
            SeatView(
                id=name,
                model=agents.model_name(playing := agents.agent(room, name)),
                overridden=playing is not defined,
                busy=turn is not None and turn.agent_id == name,
                standing=_standing(room, name),
            )
            for name, defined in room.ctx.agents.items()
        ]
    )


def _standing(room: Room, agent_id: str) -> Standing:
    if agent_id == agents.lead(room):
        return "lead"
    if agent_id not in agents.present(room):
        return "absent"
    return "muted" if agents.seat(room, agent_id).muted else "here"
