"""Reading a conversation, and speaking in it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from core.actions import answering
from core.actions import files as sending
from core.actions.common import acted
from core.api import files
from core.api.files import Attachment
from core.api.forms import Form, ForPerson, Name, Number, OpenForm, PageSize, Words
from core.api.operations import owner, owner_row, program, reads_in, writes, writes_in
from core.api.responses import Messages, MessageWithTools, Outcome, Sent
from core.errors import NotFound
from core.inbound import buttons, messages
from core.inbound.caller import Caller
from core.model import agents, asks, limits, people, to_view
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.uploads import MAX_FILES
from core.model.views import MessageView, ToolView
from core.parsing.zones import find_zone
from storage.states import AskKind, MessageKind
from storage.tables import Message, StoredFile
from storage.transaction import Transaction


class Paging(Form):
    before: Number | None = Field(None, description="Only messages with a lower id.")
    limit: PageSize = 1000


class _TextOrFiles(Form):
    text: str = ""
    files: list[Attachment] = Field([], max_length=MAX_FILES)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text.strip() or self.files):
            raise ValueError("text: a message needs some text, or a file")
        return self


class NewMessage(_TextOrFiles, ForPerson, OpenForm):
    steer: bool | None = Field(None, description="Into the running reply, or after it.")
    key: Name | None = Field(None, description="The client's own, which makes a resend safe.")
    zone: Name | None = Field(None, description="The device's. An unknown one is ignored.")


class NewPost(_TextOrFiles, ForPerson):
    ping: bool = False


class Press(Form):
    action: Name


class Answer(Form):
    text: Words


@reads_in
def page(here: Conversation, asked: Paging) -> Messages:
    """List the latest messages, oldest first."""
    seq = here.tx.events.latest_seq()
    found = here.tx.messages.page(here.id, asked.before, asked.limit + 1)
    shown = found[: asked.limit][::-1]
    tools = _tools_by_message(here.tx, shown)
    return Messages(
        messages=[
            MessageWithTools(**dict(to_view.message(message)), tools=tools.get(message.number, []))
            for message in shown
        ],
        next_before=shown[0].number if len(found) > asked.limit else None,
        seq=seq,
    )


@writes_in
def send(here: Conversation, asked: NewMessage) -> Sent:
    """Say something as the owner, or for a person. On a platform it shows in the thread too."""
    if asked.key:
        key = f"web:{here.id}:{asked.key}"
        if here.tx.handled_events.has(key):
            return Sent(message=None)
        here.tx.handled_events.add(key, here.now)
    attached = [files.require(here.ctx, here.tx, file) for file in asked.files]
    author, person_id = owner_row(here.tx), program(here, asked.person_id).person_id
    caller = Caller.inside(here, here.tx.people.get_or_add(person_id))
    caller.author, caller.key = author, asked.key
    people.note_zone(caller.person, asked.zone and find_zone(asked.zone))
    message = messages.hear(caller, asked.text, attached, mirror=True, steer=asked.steer)
    return Sent(message=to_view.message(message))


async def post(ctx: Context, conversation_id: str, asked: NewPost) -> MessageView:
    """Post as the bot, with no turn."""
    copies = [await files.copy_to_send(ctx, file) for file in asked.files]
    return await _post(ctx, conversation_id, asked, copies)


@writes_in
def _post(here: Conversation, asked: NewPost, copies: Sequence[StoredFile]) -> MessageView:
    limits.require_size(here.ctx, asked.text)
    actor = program(here, asked.person_id if asked.ping else None)
    acted(here, actor)
    ping = [actor.person_id] if asked.ping else []
    return to_view.message(sending.send(here, agents.lead(here), asked.text, copies, ping=ping))


@writes
def press(ctx: Context, tx: Transaction, asked: Press) -> Outcome:
    """Press a message's button."""
    return Outcome(message=buttons.press(ctx, tx, owner(tx), asked.action) or "")


@writes_in
def answer(here: Conversation, ask_id: str, asked: Answer) -> Outcome:
    """Answer one of an agent's questions in words."""
    question = next((q for q in asks.open_asks(here, AskKind.QUESTION) if q.id == ask_id), None)
    if question is None:
        raise NotFound("That question is no longer open.")
    answering.answer(here, owner(here.tx), question, asked.text)
    return Outcome()


def _tools_by_message(tx: Transaction, shown: Sequence[Message]) -> dict[int, list[ToolView]]:
    """A turn's tool calls go with its reply, or with the notice of its failure."""
    replies = {
        message.turn_id: message.number
        for message in shown
        if message.turn_id
        and (message.kind in (MessageKind.REPLY, MessageKind.STATUS) or message.state == "failed")
    }
    tools = defaultdict(list)
    for step in tx.steps.of(list(replies)):
        tools[replies[step.turn_id]].append(to_view.tool(step))
    return tools
