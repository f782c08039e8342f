"""Letting a stranger in: they get a code, and an operator enters it."""

import secrets

from sqlmodel import col, select

from core.errors import NotFound
from core.model import people
from core.model.context import Context
from core.model.conversation import Room, open_room
from core.ports.bridge import Place, Sender
from storage.tables import Person, Role
from storage.transaction import Transaction

_LASTS = 3600
_MOST_PENDING = 20
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def offer(ctx: Context, tx: Transaction, platform: str, sender: Sender, place: Place) -> None:
    """One code an hour for each stranger, and few in all, so that a flood is met with silence."""
    now = ctx.clock.now()
    known = tx.get(Person, f"{platform}:{sender.id}")
    if known and (known.pairing_expires_at or 0) > now:
        return
    if tx.count(Person, col(Person.pairing_expires_at) > now) >= _MOST_PENDING:
        return
    person = people.meet(tx, platform, sender)
    person.pairing_code = "".join(secrets.choice(_LETTERS) for _ in range(8))
    person.pairing_expires_at = now + _LASTS
    room = open_room(ctx, tx, platform, place, listed=False)
    room.conversation.gone = None
    person.direct_conversation_id = room.id
    room.post(
        "notice",
        "I don't know you yet. To let you in, whoever runs this bot can enter, within an hour:\n\n"
        f"`checkback pair {person.pairing_code}`",
    )


def redeem(ctx: Context, tx: Transaction, code: str, role: Role) -> Person:
    typed = "".join(char for char in code.upper() if char.isalnum())
    person = tx.first(select(Person).where(Person.pairing_code == typed).with_for_update())
    if person is None or (person.pairing_expires_at or 0) <= ctx.clock.now():
        raise NotFound("That code is wrong or has expired. A direct message gets a new one.")
    person.role, person.pairing_code, person.pairing_expires_at = role, None, None
    if direct := tx.lock(person.direct_conversation_id or ""):
        rights = "an operator" if role == "operator" else "a member"
        Room(ctx, tx, direct).post("notice", f"You are in, as {rights}. Try `/checkin help`.")
    return person
