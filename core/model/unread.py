"""Which of a conversation's messages the page shows as unread."""

from collections.abc import Sequence

from core.model import people
from core.model.context import Context
from storage.states import MessageKind
from storage.tables import ConversationRow, Message
from storage.transaction import Transaction

_MOST = 99


def note(
    ctx: Context, tx: Transaction, row: ConversationRow, message: Message, pinged: Sequence[str]
) -> None:
    """Count a new message. An operator's own message marks all before it as read.

    On a chat platform, a message counts as unread only if it pings an operator.
    """

    def is_operator(person_id: str) -> bool:
        return ctx.access.role(tx, person_id) == "operator"

    if message.kind == MessageKind.PERSON:
        if row.unread and is_operator(message.author_id or ""):
            row.unread = None
        return
    if row.platform == people.OWNER_PLATFORM:
        counts = bool(pinged) or message.kind == MessageKind.REPLY
    else:
        counts = any(map(is_operator, pinged))
    if counts:
        row.unread = [*(row.unread or ()), message.number][-_MOST:]
