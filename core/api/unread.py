"""What the owner has not yet seen on the page. Every device shares it."""

from contextlib import suppress

from core.api.forms import Form, Number
from core.api.operations import reads, writes_in
from core.api.responses import Outcome, Unread, UnreadIn
from core.errors import NotFound
from core.model.context import Context
from core.model.conversation import Conversation
from storage.transaction import Transaction


class Reading(Form):
    message_id: Number


@reads
def listed(_: Context, tx: Transaction) -> Unread:
    """List the conversations with unread messages, the latest first."""
    rows = tx.conversations.with_unread()
    return Unread(conversations=[UnreadIn.of(row, message_ids=row.unread) for row in rows])


@writes_in
def mark_read(here: Conversation, asked: Reading) -> Outcome:
    """Mark a conversation as read up to this message. That is no reaction, and resumes nothing."""
    left = [number for number in here.row.unread or () if number > asked.message_id] or None
    if left != here.row.unread:
        here.row.unread = left
        here.changed()
    return Outcome()


@writes_in
def _clear(here: Conversation) -> None:
    here.row.unread = None
    here.changed()


async def mark_all_read(ctx: Context) -> Outcome:
    """Mark every conversation as read."""
    for conversation in (await listed(ctx)).conversations:
        with suppress(NotFound):
            await _clear(ctx, conversation.id)
    return Outcome()
