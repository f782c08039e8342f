"""Reaching people in their direct chats while a conversation's place stays closed."""

import logging
from functools import partial

from core import wording
from core.actions import direct_chats
from core.model import followers, people
from core.model.context import Context
from core.model.conversation import Conversation, Trouble, lock, write_in
from core.model.pings import PingReason
from core.ports.bridge import DeliveryError
from core.rules import Rules
from core.schedules import words
from core.waits import cards
from storage.states import MessageKind
from storage.tables import Message
from storage.transaction import Transaction

log = logging.getLogger(__name__)

_MOST_SEARCHED = 200
_MOST_NAMED = 10


def tell_after(rules: Rules) -> float:
    return 5 * min(rules.check_in_min_delay, 60)


async def tell_elsewhere(ctx: Context, conversation_id: str) -> None:
    for person_id in await write_in(ctx, conversation_id, _who_is_owed_word):
        try:
            direct_id = await direct_chats.find_or_open(ctx, person_id)
        except DeliveryError as error:
            log.warning("%s has no direct chat to be told in: %s", person_id, error)
            continue
        if direct_id != conversation_id:
            await ctx.db.write(partial(_tell, ctx, conversation_id, direct_id, person_id))


def _who_is_owed_word(here: Conversation) -> list[str]:
    """The people to tell in their direct chats that this place is closed.

    They follow something open here and have not been told yet, or an unsent post pings them.
    """
    tx = here.tx
    scheduled = tx.schedules.open_in(here.id, _MOST_SEARCHED)
    open_rows = (tx.waits.open_in(here.id), scheduled, tx.jobs.running_in(here.id))
    waiting = {who for rows in open_rows for row in rows for who in followers.of(row)}
    untold = {who for who in waiting if not here.was_told(Trouble.CLOSED, who)}
    pinged = {who for message in _unsent(here) for who, _ in message.pings}
    return sorted(who for who in untold | pinged if people.platform_of(who) == here.row.platform)


def _tell(ctx: Context, closed_id: str, direct_id: str, person_id: str, tx: Transaction) -> None:
    tx.lock_all([closed_id, direct_id])
    here, direct = lock(ctx, tx, closed_id), lock(ctx, tx, direct_id)
    title = f"“{wording.escape(wording.shorten(here.row.title, 80))}”"
    if not here.row.closed:
        return
    theirs = [m for m in _unsent(here) if any(who == person_id for who, _ in m.pings)]
    if ping := here.ping_once(Trouble.CLOSED, person_id):
        text = _explanation(here, title, person_id)
        direct.notice(text, ping=[] if theirs else ping, reason=PingReason.OTHER)
    for message in theirs:
        # The thread still gets the post when it opens, but nobody is pinged twice.
        message.pings = [entry for entry in message.pings if entry[0] != person_id]
        direct.post(
            MessageKind.NOTICE,
            message.text,
            ping=[person_id],
            reason=PingReason.OTHER,
            label=f"From {title}",
        )


def _explanation(here: Conversation, title: str, person_id: str) -> str:
    waits = [w for w in here.tx.waits.open_in(here.id) if person_id in followers.of(w)]
    schedules = here.tx.schedules.open_in(here.id, _MOST_SEARCHED)
    names = [*map(cards.subject, waits)]
    names += [words.subject(s) for s in schedules if person_id in followers.of(s)]
    paused = f" Until I can, this is paused: {', '.join(names[:_MOST_NAMED])}." if names else ""
    why = wording.escape((here.row.closed or "").rstrip("."))
    return f"⚠️ I cannot post in {title}: {why}.{paused} Nothing is lost, and I keep trying."


def _unsent(here: Conversation) -> list[Message]:
    return [m for m in here.tx.outbox.owed_in(here.id) if not (m.sent_parts or m.deleted)]
