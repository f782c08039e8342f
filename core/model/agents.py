"""The agents of a conversation, and the model that each uses there."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, select

from core.errors import NotFound
from core.model.context import Context
from core.model.conversation import Room
from core.ports.runner import BUILT_IN, Agent
from storage.tables import Conversation, Seat
from storage.transaction import Transaction

_SEATS = select(Seat).where(col(Seat.conversation_id).in_(bindparam("ids")))


def all_seats(tx: Transaction, conversation_id: str) -> Sequence[Seat]:
    return tx.all(_SEATS, ids=[conversation_id])


def seat(room: Room, agent_id: str) -> Seat:
    found = room.tx.get(Seat, (room.id, agent_id))
    return found or room.tx.add(Seat(conversation_id=room.id, agent_id=agent_id))


def lead_of(ctx: Context, conversation: Conversation) -> str:
    return ctx.agents.get(conversation.lead or "", ctx.default_agent).id


def lead(room: Room) -> str:
    return lead_of(room.ctx, room.conversation)


def present(room: Room) -> list[str]:
    """The lead, then the others that have joined, muted or not."""
    joined = (s.agent_id for s in all_seats(room.tx, room.id) if s.joined)
    return list(dict.fromkeys([lead(room), *sorted(a for a in joined if a in room.ctx.agents)]))


def agent(room: Room, agent_id: str) -> Agent:
    """The agent as it plays here. The lead stands in for one that is no longer defined."""
    defined = room.ctx.agents.get(agent_id) or room.ctx.agents[lead(room)]
    found = room.tx.get(Seat, (room.id, defined.id))
    if found is None or found.model is None:
        return defined
    backend, model = room.ctx.backend_for(found.model)
    return replace(defined, backend=backend, model=model)


def speaker(room: Room, agent_id: str) -> str:
    """Who takes up something that this agent set going: itself, or the lead once it has gone."""
    if room.ctx.attended is not None and agent_id not in room.ctx.agents:
        return agent_id  # an embedded service leaves it to the one that has that agent
    here = agent_id in (*present(room), room.ctx.built_in.id) and not seat(room, agent_id).muted
    return agent_id if here else lead(room)


def has_model(room: Room, agent_id: str) -> bool:
    return agent(room, agent_id).backend != BUILT_IN


def named_agent(ctx: Context, name: str) -> Agent:
    for candidate in ctx.agents.values():
        if candidate.id.casefold() == name.strip().removeprefix("@").casefold():
            return candidate
    raise NotFound(f"There is no agent {name}. There are: {', '.join(ctx.agents)}.")


def byline(room: Room, agent_id: str) -> dict[str, Any]:
    """A message's author columns. The name is shown only where several agents speak."""
    return author(agent_id, named=bool(crowded([room])))


def author(agent_id: str, *, named: bool) -> dict[str, Any]:
    return {"author_id": agent_id, "author_name": agent_id if named else ""}


def crowded(rooms: Sequence[Room]) -> set[str]:
    """The ids of those, all of one transaction, where an agent has joined the lead."""
    agents, leads = rooms[0].ctx.agents, {room.id: lead(room) for room in rooms}
    found = rooms[0].tx.all(_SEATS, ids=list(leads)) if len(agents) > 1 else ()
    guests = (s for s in found if s.joined and s.agent_id != leads[s.conversation_id])
    return {guest.conversation_id for guest in guests if guest.agent_id in agents}


def model_name(agent: Agent) -> str:
    """As it would be written in CHECKBACK_MODEL."""
    parts = [None if agent.backend == "api" else agent.backend, agent.model]
    return ":".join(filter(None, parts))
