"""Reading a conversation, and speaking in it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator
from sqlmodel import col, select

from core.api import events, files
from core.api.files import Attachment
from core.api.forms import Form, ForPerson, Name, Number, OpenForm, Outcome, PageSize, Words
from core.api.operations import owner, owner_in, reads_room, requester, writes, writes_room
from core.errors import NotFound, Refused
from core.inbound import buttons, messages
from core.inbound.uploads import MAX_FILES
from core.model import agents, asks
from core.model.context import Context
from core.model.conversation import Room
from core.model.views import MessageView, ToolView, View
from storage.tables import Message, Receipt, Step
from storage.transaction import Transaction


class MessageWithTools(MessageView):
    tools: list[ToolView]


class Messages(View):
    messages: list[MessageWithTools]
    next_before: int | None
    seq: int


class Paging(Form):
    before: Number | None = Field(None, description="Only messages with a lower id.")
    limit: PageSize = 1000


class NewMessage(OpenForm):
    text: str = ""
    files: list[Attachment] = Field([], max_length=MAX_FILES)
    steer: bool | None = Field(None, description="Into the running reply, or after it.")
    key: Name | None = Field(None, description="The client's own, which makes a resend safe.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text.strip() or self.files):
            raise ValueError("text: a message needs some text, or a file")
        return self


class Sent(View):
    message: MessageView | None = Field(description="Null if its key had been sent before.")


class NewPost(ForPerson):
    text: Words
    ping: bool = False


class Press(Form):
    action: Name


class Answer(Form):
    text: Words


@reads_room
def page(room: Room, asked: Paging) -> Messages:
    """List the latest messages, oldest first."""
    seq = events.latest_seq(room.tx)
    query = select(Message).where(
        Message.conversation_id == room.id, Message.kind != "progress", ~col(Message.deleted)
    )
    if asked.before is not None:
        query = query.where(Message.number < asked.before)
    found = room.tx.all(query.order_by(col(Message.number).desc()).limit(asked.limit + 1))
    shown = found[: asked.limit][::-1]
    tools = _tools_by_message(room.tx, shown)
    return Messages(
        messages=[
            MessageWithTools(**dict(MessageView.of(message)), tools=tools.get(message.number, []))
            for message in shown
        ],
        next_before=shown[0].number if len(found) > asked.limit else None,
        seq=seq,
    )


@writes_room
def send(room: Room, asked: NewMessage) -> Sent:
    """Say something as the owner. On a platform it shows in the thread too."""
    if asked.key:
        key = f"web:{room.id}:{asked.key}"
        if room.tx.get(Receipt, key):
            return Sent(message=None)
        room.tx.add(Receipt(key=key, at=room.now))
    attached = [files.require(room.ctx, file) for file in asked.files]
    message = messages.hear(owner_in(room), asked.text, attached, mirror=True, steer=asked.steer)
    return Sent(message=MessageView.of(message))


@writes_room
def post(room: Room, asked: NewPost) -> MessageView:
    """Post as the bot, with no turn."""
    messages.require_size(owner_in(room), asked.text)
    ping = [requester(room, asked.person_id)] if asked.ping else []
    byline = agents.byline(room, agents.lead(room))
    return MessageView.of(room.post("reply", asked.text, ping=ping, **byline))


@writes
def press(ctx: Context, tx: Transaction, asked: Press) -> Outcome:
    """Press a message's button."""
    return Outcome(message=buttons.press(ctx, tx, owner(tx), asked.action) or "")


@writes_room
def answer(room: Room, ask_id: str, asked: Answer) -> Outcome:
    """Answer one of an agent's questions in words."""
    question = next((q for q in asks.open_asks(room, "question") if q.id == ask_id), None)
    if question is None:
        raise NotFound(f"There is no open question {ask_id} in this conversation.")
    if question.expires_at <= room.now:
        raise Refused("That question has lapsed.")
    caller = owner_in(room)
    messages.require_size(caller, asked.text)
    asks.answer(room, question, caller.person, asked.text)
    return Outcome()


def _tools_by_message(tx: Transaction, shown: Sequence[Message]) -> dict[int, list[ToolView]]:
    """A turn's tool calls go with its reply, or with the notice of its failure."""
    replies = {
        message.turn_id: message.number
        for message in shown
        if message.turn_id and (message.kind in ("reply", "status") or message.state == "failed")
    }
    tools = defaultdict(list)
    for step in tx.all(select(Step).where(col(Step.turn_id).in_(replies)).order_by(col(Step.id))):
        tools[replies[step.turn_id]].append(ToolView.of(step))
    return tools
