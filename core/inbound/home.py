"""What the bot says of itself when it is added to a place, and a person's own list of waits."""

from core import wording
from core.model.context import Context
from core.model.conversation import Conversation
from core.ports.bridge import Post
from core.schedules import words
from core.waits import cards
from storage.tables import ConversationRow
from storage.transaction import Transaction

_MOST_LISTED = 20


def greet(here: Conversation) -> None:
    call = "Write to me" if here.row.direct else "Mention me"
    here.notice(
        f"Hello. {call} with something to keep an eye on, and I will ping you when you should "
        f"look. {here.hint('stop checking')} ends that, and `/checkin help` lists the rest."
    )


def posts_for(ctx: Context, tx: Transaction, person_id: str) -> list[Post]:
    waits = tx.waits.open_for(person_id)
    schedules = tx.schedules.open_for(person_id, _MOST_LISTED + 1)
    ids = {each.conversation_id for found in (waits, schedules) for each in found}
    places = {row.id: Conversation(ctx, tx, row) for row in tx.conversations.by_ids(ids)}
    posts = []
    for wait in waits:
        here = places[wait.conversation_id]
        posts.append(
            Post(cards.describe(here, wait), footer=_where(here.row), buttons=cards.buttons(wait))
        )
    for schedule in schedules:
        here, cancel = places[schedule.conversation_id], words.cancel_button(schedule, "Cancel")
        posts.append(
            Post(words.describe(here, schedule), footer=_where(here.row), buttons=(cancel,))
        )
    if len(posts) > _MOST_LISTED:
        posts[_MOST_LISTED:] = [Post("There are more. `/checkin list` in a channel shows its own.")]
    return posts or [Post("You are waiting on nothing, and have nothing scheduled.")]


def _where(row: ConversationRow) -> str:
    return f"In “{wording.escape(wording.shorten(row.title, 80))}”" if row.title else ""
