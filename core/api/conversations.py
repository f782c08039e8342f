"""Finding, starting and putting away conversations."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pydantic import Field

from core.actions import conversations, roster
from core.api import files
from core.api.excerpts import excerpt, readable
from core.api.forms import Form, Name, Number, OpenForm, PageSize
from core.api.operations import owner, reads, reads_in, writes, writes_in
from core.api.responses import Conversations, ConversationView, MatchView, Outcome, SoonestWait
from core.model import agents, limits, pauses, people
from core.model.context import Context
from core.model.conversation import Conversation, open_conversation
from core.ports.bridge import Place
from storage.folding import for_search
from storage.queries.conversations import Listing
from storage.states import MessageKind
from storage.tables import ConversationRow
from storage.transaction import Transaction


class Search(Form):
    view: Listing = "chats"
    q: str = Field("", max_length=200, description="Words of the title, an agent or a model.")
    messages: bool = Field(False, description="Look for the words in the messages too.")
    limit: PageSize = 1000
    offset: Number = 0


class NewConversation(OpenForm):
    title: str = Field("", max_length=200)
    agent: Name | None = None
    model: Name | None = None
    key: Name | None = Field(None, description="The client's own, which makes a retry safe.")


class ConversationChange(Form):
    title: Name | None = None
    archived: bool | None = None


@reads
def search(ctx: Context, tx: Transaction, asked: Search) -> Conversations:
    """List conversations, the latest first."""
    words = list(dict.fromkeys(for_search(asked.q).split()))
    until = asked.offset + asked.limit
    if words:
        found = list(islice(_matching(ctx, tx, asked, words), asked.offset, until + 1))
    else:
        rows = tx.conversations.listed(asked.view, asked.offset, asked.limit + 1)
        found = [(row, None) for row in rows]
    page = found[: asked.limit]
    matches = {row.id: _match(tx, row.id, number, words) for row, number in page if number}
    return Conversations(
        conversations=[
            view.model_copy(update={"match": matches.get(view.id)})
            for view in describe(ctx, tx, [row for row, _ in page])
        ],
        next_offset=until if len(found) > asked.limit else None,
    )


@writes
def create(ctx: Context, tx: Transaction, asked: NewConversation) -> ConversationView:
    """Start a conversation."""
    place = Place(f"key:{asked.key}", f"key:{asked.key}", direct=True) if asked.key else None
    here = open_conversation(ctx, tx, people.OWNER_PLATFORM, place)
    if not here.row.last_message:  # until then, a retry may come with other choices
        here.set_title(asked.title)
        here.row.lead = asked.agent and agents.named_agent(ctx, asked.agent).id
        for participant in tx.participants.of(here.id).values():
            participant.model = None
        if asked.model:
            roster.set_model(here, owner(tx), agents.lead(here), asked.model.strip())
    return _view(here)


@reads_in
def show(here: Conversation) -> ConversationView:
    """Show one conversation."""
    return _view(here)


@writes_in
def change(here: Conversation, asked: ConversationChange) -> ConversationView:
    """Rename a conversation, bring it back, or archive it, which ends its waits."""
    if asked.title:
        here.set_title(asked.title)
    if asked.archived:
        conversations.archive(here, owner(here.tx))
    elif asked.archived is False:
        here.row.archived = False
    here.changed()
    return _view(here)


async def remove(ctx: Context, conversation_id: str) -> Outcome:
    """Delete a conversation and its files, end its waits and stop its jobs."""
    await files.discard_unused(ctx, await _delete(ctx, conversation_id))
    return Outcome(message="The conversation is deleted.")


@writes_in
def _delete(here: Conversation) -> set[str]:
    """Delete the conversation, and return the ids of the files that it had."""
    attached = here.tx.messages.attached_file_ids(here.id)
    conversations.delete(here, owner(here.tx))
    return attached


def describe(
    ctx: Context, tx: Transaction, page: Sequence[ConversationRow]
) -> list[ConversationView]:
    """The views of these conversations. It takes four queries, however many they are."""
    ids = [found.id for found in page]
    busy = {turn.conversation_id for turn in tx.turns.running_anywhere()}
    tx.participants.prefetch(ids)
    soonest = tx.waits.soonest_by_conversation(ids)
    next_schedule = tx.schedules.soonest_by_conversation(ids)

    def view(here: Conversation) -> ConversationView:
        lead = agents.lead(here)
        participant = tx.participants.of(here.id).get(lead)
        waits = [
            SoonestWait.of(wait, status=pauses.public_status(wait.status, wait.pause_reason))
            for wait in soonest.get(here.id, [])
        ]
        return ConversationView.of(
            here.row,
            lead=lead,
            model=(participant and participant.model) or agents.model_name(ctx.agents[lead]),
            busy=here.id in busy,
            gone=here.row.gone or here.row.closed,
            turns_left=limits.turns_left(here),
            next_check_in_at=next((w.due_at for w in waits if w.status != "looking"), None),
            waits=waits,
            unread=len(here.row.unread or ()),
            match=None,
            next_schedule_at=next_schedule.get(here.id),
        )

    return [view(Conversation(ctx, tx, row)) for row in page]


def _view(here: Conversation) -> ConversationView:
    return describe(here.ctx, here.tx, [here.row])[0]


def _lead(ctx: Context, conversation: ConversationRow) -> str:
    agent = ctx.agents[agents.lead_of(ctx, conversation)]
    return f"{agent.id} {agents.model_name(agent)}"


def _agents_by_conversation(ctx: Context, tx: Transaction) -> dict[str, str]:
    """For each conversation, the names of its guest agents and chosen models, to search in."""
    names: dict[str, str] = {}
    for row in tx.participants.joined_or_overridden():
        if agent := ctx.agents.get(row.agent_id):
            named = f" {agent.id} {row.model or agents.model_name(agent)}"
            names[row.conversation_id] = names.get(row.conversation_id, "") + named
    return names


def _matching(
    ctx: Context, tx: Transaction, asked: Search, words: Sequence[str]
) -> Iterator[tuple[ConversationRow, int | None]]:
    """The conversations that hold every word, each with the message that matches best."""
    everywhere = _agents_by_conversation(ctx, tx)
    said = tx.messages.search(words) if asked.messages else {}
    for row in tx.conversations.listed(asked.view):
        heading = for_search(f"{row.title} {_lead(ctx, row)} {everywhere.get(row.id, '')}")
        with_all, by_word = said.get(row.id, (None, dict[str, int]()))
        missing = [word for word in words if word not in heading]
        if all(word in by_word for word in missing):
            yield row, with_all or (by_word[max(missing, key=len)] if missing else None)


def _match(
    tx: Transaction, conversation_id: str, number: int, words: Sequence[str]
) -> MatchView | None:
    if (message := tx.messages.numbered(conversation_id, number)) is None:
        return None
    is_markdown = message.kind != MessageKind.PERSON
    said = readable(message.text, words) if is_markdown else message.text
    text = " ".join([said, *(file["name"] for file in message.files)])
    return MatchView.of(message, message_id=number, pieces=excerpt(text, words))
