"""Finding, starting and putting away conversations."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal

from pydantic import Field
from sqlalchemy import ColumnElement
from sqlmodel import col, func, or_, select

from core import conversations
from core.api.forms import Form, Name, Number, OpenForm, Outcome, PageSize
from core.api.operations import reads, reads_room, writes, writes_room
from core.model import agents, people
from core.model.context import Context
from core.model.conversation import Room, open_room
from core.model.views import Moment, View
from core.schedules import timetable
from core.turns import roster
from core.waits import check_ins, limits
from storage.tables import CheckIn, Conversation, Schedule, Seat, Turn
from storage.transaction import Transaction, fixed


class ConversationView(View):
    id: str
    platform: str
    title: str
    lead: str
    model: str
    busy: bool
    possibly_stuck: bool
    awaiting_answer: bool
    gone: str | None
    archived: bool
    turns_left: int
    next_check_in_at: Moment | None
    next_schedule_at: Moment | None
    created_at: Moment
    updated_at: Moment


class Conversations(View):
    conversations: list[ConversationView]
    next_offset: int | None


class Search(Form):
    view: Literal["chats", "scheduled", "archived"] = "chats"
    q: str = Field("", max_length=200, description="Words of the title, an agent or a model.")
    limit: PageSize = 1000
    offset: Number = 0


class NewConversation(OpenForm):
    title: str = Field("", max_length=200)
    agent: Name | None = None
    model: Name | None = None


class ConversationChange(Form):
    title: Name | None = None
    archived: bool | None = None


@reads
def search(ctx: Context, tx: Transaction, asked: Search) -> Conversations:
    """List conversations, the latest first."""
    query = select(Conversation).where(col(Conversation.listed), _in_view(asked.view))
    query = query.order_by(col(Conversation.updated_at).desc(), col(Conversation.id))
    if words := asked.q.casefold().split():
        # Matched here, since SQLite knows the letter case of ASCII alone.
        everywhere = _agents_by_conversation(ctx, tx)
        matches = (
            found
            for found in tx.all(query)
            if _matches(words, found.title, _lead(ctx, found), everywhere.get(found.id, ""))
        )
        page = list(islice(matches, asked.offset, asked.offset + asked.limit + 1))
    else:
        page = list(tx.all(query.offset(asked.offset).limit(asked.limit + 1)))
    return Conversations(
        conversations=describe(ctx, tx, page[: asked.limit]),
        next_offset=asked.offset + asked.limit if len(page) > asked.limit else None,
    )


@writes
def create(ctx: Context, tx: Transaction, asked: NewConversation) -> ConversationView:
    """Start a conversation."""
    room = open_room(ctx, tx, people.OWNER_PLATFORM)
    room.conversation.title = ctx.secrets.redact(asked.title.strip())
    if asked.agent:
        roster.make_lead(room, agents.named_agent(ctx, asked.agent).id)
    if asked.model:
        roster.set_model(room, agents.lead(room), asked.model.strip())
    return _view(room)


@reads_room
def show(room: Room) -> ConversationView:
    """Show one conversation."""
    return _view(room)


@writes_room
def change(room: Room, asked: ConversationChange) -> ConversationView:
    """Rename a conversation, bring it back, or archive it, which ends its waits."""
    if asked.title:
        room.conversation.title = room.ctx.secrets.redact(asked.title.strip())
    if asked.archived:
        conversations.archive(room)
    elif asked.archived is False:
        room.conversation.archived = False
    room.changed()
    return _view(room)


@writes_room
def remove(room: Room) -> Outcome:
    """Delete a conversation, end its waits and stop its jobs."""
    conversations.remove(room)
    return Outcome(message="The conversation is deleted.")


def describe(ctx: Context, tx: Transaction, page: Sequence[Conversation]) -> list[ConversationView]:
    """In four queries, however long the page."""
    ids = [found.id for found in page]
    running = select(Turn.conversation_id).where(Turn.status == fixed("running"))
    busy = set(tx.all(running.where(col(Turn.conversation_id).in_(ids))))
    overrides = {
        (seat.conversation_id, seat.agent_id): seat.model
        for seat in tx.all(select(Seat).where(col(Seat.conversation_id).in_(ids)))
    }
    next_check_in = _soonest(tx, CheckIn, check_ins.OPEN, ids)
    next_schedule = _soonest(tx, Schedule, timetable.OPEN, ids)

    def view(found: Conversation) -> ConversationView:
        lead = agents.lead_of(ctx, found)
        known = found.model_dump(exclude={"lead"})
        return ConversationView(
            **known,
            lead=lead,
            model=overrides.get((found.id, lead)) or agents.model_name(ctx.agents[lead]),
            busy=found.id in busy,
            turns_left=max(0, limits.turns_left(Room(ctx, tx, found))),
            next_check_in_at=next_check_in.get(found.id),
            next_schedule_at=next_schedule.get(found.id),
        )

    return [view(found) for found in page]


def _view(room: Room) -> ConversationView:
    return describe(room.ctx, room.tx, [room.conversation])[0]


def _soonest(
    tx: Transaction, table: type[CheckIn | Schedule], statuses: Sequence[str], ids: Sequence[str]
) -> dict[str, float]:
    query = select(table.conversation_id, func.min(table.due_at))
    query = query.where(col(table.conversation_id).in_(ids), col(table.status).in_(statuses))
    return dict(tx.session.exec(query.group_by(col(table.conversation_id))).all())


def _in_view(view: str) -> ColumnElement[bool]:
    if view != "scheduled":
        return col(Conversation.archived) == (view == "archived")
    return or_(_holds(CheckIn, check_ins.LIVE), _holds(Schedule, timetable.OPEN))


def _holds(table: type[CheckIn | Schedule], statuses: Sequence[str]) -> ColumnElement[bool]:
    here = col(table.conversation_id) == Conversation.id
    return select(table.id).where(here, col(table.status).in_(statuses)).exists()


def _lead(ctx: Context, conversation: Conversation) -> str:
    agent = ctx.agents[agents.lead_of(ctx, conversation)]
    return f"{agent.id} {agents.model_name(agent)}"


def _agents_by_conversation(ctx: Context, tx: Transaction) -> dict[str, str]:
    """The names of the guests and of the models chosen there."""
    names: dict[str, str] = {}
    for seat in tx.all(select(Seat).where(col(Seat.joined) | col(Seat.model).is_not(None))):
        if agent := ctx.agents.get(seat.agent_id):
            named = f" {agent.id} {seat.model or agents.model_name(agent)}"
            names[seat.conversation_id] = names.get(seat.conversation_id, "") + named
    return names


def _matches(words: Sequence[str], *texts: str) -> bool:
    searched = " ".join(texts).casefold()
    return all(word in searched for word in words)
