"""Letting a stranger in: by a pairing code, or by an operator's press on Let in."""

import secrets

from core import wording
from core.actions import direct_chats
from core.actions.common import require_operator
from core.errors import NotFound
from core.model import audit, people
from core.model.actor import Actor
from core.model.context import Context
from core.model.conversation import Conversation, open_conversation
from core.model.pings import PingReason
from core.ports.bridge import Button, Place, Sender
from storage.tables import Message, Person, Role
from storage.transaction import Transaction

ADMIT = "admit"  # the verb of the Let in button's action

_CODE_LASTS = 3600
_MOST_PENDING = 20
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def offer_code(ctx: Context, tx: Transaction, platform: str, sender: Sender, place: Place) -> None:
    """Send a pairing code. Each stranger gets one an hour, and a flood of them gets none."""
    now = ctx.clock.now()
    pending = [person.id for person in tx.people.pairing(now)]
    if f"{platform}:{sender.id}" in pending or len(pending) >= _MOST_PENDING:
        return
    person = people.meet(tx, platform, sender)
    person.pairing_code = "".join(secrets.choice(_LETTERS) for _ in range(8))
    person.pairing_expires_at = now + _CODE_LASTS
    here = open_conversation(ctx, tx, platform, place, listed=False)
    here.row.gone = None
    person.direct_conversation_id = here.id
    here.notice(
        "I don't know you yet. To let you in, whoever runs this bot can enter, within an hour:\n\n"
        f"`checkback pair {person.pairing_code}`",
    )


def pair(ctx: Context, tx: Transaction, actor: Actor, code: str, role: Role) -> Person:
    person = tx.people.lock_by_code("".join(char for char in code.upper() if char.isalnum()))
    if person is None or (person.pairing_expires_at or 0) <= ctx.clock.now():
        raise NotFound("That code is wrong or has expired. A direct message gets a new one.")
    person.role, person.pairing_code, person.pairing_expires_at = role, None, None
    audit.record_global(ctx, tx, actor, "pair", f"{person.name} as {role}", person.id)
    if direct := direct_chats.lock(ctx, tx, person.id, even_closed=True):
        rights = "an operator" if role == "operator" else "a member"
        direct.notice(f"You are in, as {rights}. Try `/checkin help`.")
    return person


def admit_button(here: Conversation, person_id: str) -> Button:
    """The Let in button. `here` is where the person asked, and where they get the answer."""
    return Button("Let in", f"{ADMIT}:{here.id}:{person_id}")


def admit(here: Conversation, actor: Actor, person_id: str) -> str:
    require_operator(actor, "let people in")
    person = here.tx.people.get(person_id)
    if person is None:
        raise NotFound("That person has not asked to be let in.")
    name = wording.escape(person.name)
    direct = direct_chats.lock(here.ctx, here.tx, actor.person_id, even_closed=True)
    for asked_in in filter(None, [here, direct]):
        asked_in.remove_buttons(lambda _, button: button == admit_button(here, person_id))
    if here.ctx.access.admits(here.tx, person_id):
        return f"{name} is in already."
    person.role, person.pairing_code, person.pairing_expires_at = "member", None, None
    audit.record(here, actor, "pair", f"{person.name} as member", person.id)
    text = f"{wording.escape(actor.name)} has let {name} in. Mention me again with what you need."
    here.notice(text, ping=[person_id], reason=PingReason.OTHER)
    return f"{name} is in, as a member."


def ask_in_thread_instead(direct: Conversation, refused: Message) -> None:
    """If this unsent post asks an operator to let somebody in, move it to where they asked."""
    for label, action in refused.buttons:
        verb, _, rest = action.partition(":")
        thread_id = rest.partition(":")[0]
        if verb != ADMIT or thread_id == direct.id or not (row := direct.tx.lock(thread_id)):
            continue
        pending = direct.tx.pending_pings.of(direct.id)
        held = [ping for ping in pending if ping.message_number == refused.number]
        Conversation(direct.ctx, direct.tx, row).notice(
            refused.text,
            ping=[*(who for who, _ in refused.pings), *(ping.person_id for ping in held)],
            reason=PingReason.GOOD_NEWS,
            buttons=[Button(label, action)],
        )
        direct.tx.pending_pings.delete(held)
        direct.edit(refused.number, buttons=(), delete=True)
