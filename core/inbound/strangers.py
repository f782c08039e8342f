"""What somebody who is not let in gets: never a turn, but not silence either."""

from contextlib import suppress
from functools import partial

from core import wording
from core.actions import admissions, direct_chats
from core.inbound import voices
from core.model import people
from core.model.context import Context
from core.model.conversation import lock, open_conversation
from core.model.pings import PingReason
from core.ports.bridge import DeliveryError, Said
from storage.transaction import Transaction

REFUSAL = "You are not allowed to use this bot. Send it a direct message to get a pairing code."

_MOST_OPERATORS_TRIED = 3
_MOST_AN_HOUR = 20


def asks_to_be_let_in(ctx: Context, platform: str, said: Said, tx: Transaction) -> bool:
    """Whether this mention in a channel is a stranger's first.

    Only so many are heard in an hour, so that a flood is met with silence.
    """
    person_id = f"{platform}:{said.sender.id}"
    if ctx.access.admits(tx, person_id, external=said.sender.external):
        return False
    return not tx.handled_events.has(_told(person_id)) and _free_slot(ctx, tx) is not None


async def find_operator(ctx: Context, platform: str) -> str | None:
    """An operator on this platform who has a direct chat, which is opened if need be."""
    theirs = await ctx.db.read(partial(_operators, ctx, platform))
    for operator_id in theirs[:_MOST_OPERATORS_TRIED]:
        if ctx.bridges[platform].can_write_first:
            with suppress(DeliveryError):
                await direct_chats.find_or_open(ctx, operator_id)
                return operator_id
        elif await ctx.db.read(partial(direct_chats.find, person_id=operator_id)):
            return operator_id
    return None


def ask_operator(
    ctx: Context, tx: Transaction, platform: str, said: Said, operator_id: str | None
) -> str:
    """Ask in the operator's direct chat, or else in the thread. Returns the stranger's answer."""
    person = people.meet(tx, platform, said.sender)
    for key in filter(None, [_told(person.id), _free_slot(ctx, tx)]):
        tx.handled_events.add(key, ctx.clock.now())
    here = open_conversation(ctx, tx, platform, said.place, listed=False)
    outsider = ", of another organisation" if person.external else ""
    who = (
        f"{wording.escape(wording.shorten(person.name, 80))} ({wording.code(person.id)}{outsider})"
    )
    direct = direct_chats.lock(ctx, tx, operator_id) if operator_id else None
    (direct or here).notice(
        f"{who} has mentioned me in a channel, and is not let in. An operator can let them in as "
        "a member, who can ask for things but cannot run or approve commands.",
        ping=[operator_id] if operator_id else _operators(ctx, platform, tx)[:1],
        reason=PingReason.GOOD_NEWS,  # nobody need be woken for it
        buttons=[admissions.admit_button(here, person.id)],
    )
    return (
        "You are not let in yet, so I cannot act on that. I have asked an operator to let you in."
    )


def note_voice(ctx: Context, tx: Transaction, platform: str, said: Said) -> None:
    """Note that a stranger wrote in the thread, since members may now be talking to them."""
    if found := tx.conversations.listed_at(platform, said.place.address):
        voices.note(lock(ctx, tx, found), f"{platform}:{said.sender.id}")


def _operators(ctx: Context, platform: str, tx: Transaction) -> list[str]:
    return [who for who in ctx.access.known_operators(tx) if people.platform_of(who) == platform]


def _told(person_id: str) -> str:
    return f"stranger {person_id}"


def _free_slot(ctx: Context, tx: Transaction) -> str | None:
    slots = (f"stranger {ctx.clock.now() // 3600:.0f} {n}" for n in range(_MOST_AN_HOUR))
    return next((slot for slot in slots if not tx.handled_events.has(slot)), None)
