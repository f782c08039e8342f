"""Finding the conversation in which a person can be told something in private."""

from functools import partial

from core.model import people
from core.model.context import Context
from core.model.conversation import open_conversation
from storage.tables import ConversationRow
from storage.transaction import Transaction


def known(person_id: str, tx: Transaction) -> str | None:
    person = tx.people.get(person_id)
    row = tx.get(ConversationRow, (person and person.direct_conversation_id) or "")
    return row.id if row and not row.gone else None


async def find_or_open(ctx: Context, person_id: str) -> str:
    """Returns the conversation's id. Raises `DeliveryError`."""
    platform = people.platform_of(person_id)

    def open_direct(tx: Transaction) -> str:
        direct = open_conversation(ctx, tx, platform, place)
        tx.people.get_or_add(person_id).direct_conversation_id = direct.id
        return direct.id

    if found := await ctx.db.read(partial(known, person_id)):
        return found
    place = await ctx.bridges[platform].locate(person_id.partition(":")[2])
    return await ctx.db.write(open_direct)
