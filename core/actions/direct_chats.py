"""Finding the conversation in which a person can be told something in private."""

from core.model import people
from core.model.context import Context
from core.model.conversation import Conversation, open_conversation
from storage.tables import ConversationRow
from storage.transaction import Transaction


def find(tx: Transaction, person_id: str) -> ConversationRow | None:
    """The person's direct chat, unless it is gone. It is not locked, so a read can use it."""
    person = tx.people.get(person_id)
    key = person.direct_conversation_id if person else None
    row = tx.get(ConversationRow, key) if key else None
    return row if row and not row.gone else None


def lock(
    ctx: Context, tx: Transaction, person_id: str, *, even_closed: bool = False
) -> Conversation | None:
    """The same chat, to post in. One that is closed would hold the post until it opens again."""
    found = find(tx, person_id)
    row = tx.lock(found.id) if found else None
    if row is None or row.gone or (row.closed and not even_closed):
        return None
    return Conversation(ctx, tx, row)


async def find_or_open(ctx: Context, person_id: str) -> str:
    """The id of the direct chat, which is opened if need be. Raises `DeliveryError`."""
    platform = people.platform_of(person_id)

    def open_direct(tx: Transaction) -> str:
        direct = open_conversation(ctx, tx, platform, place)
        tx.people.get_or_add(person_id).direct_conversation_id = direct.id
        return direct.id

    if found := await ctx.db.read(lambda tx: find(tx, person_id)):
        return found.id
    place = await ctx.bridges[platform].locate(person_id.partition(":")[2])
    return await ctx.db.write(open_direct)
