"""Letting a stranger in by a code, and ending what a removed person had going."""

import secrets

from core import wording
from core.actions import following
from core.actions.common import require_operator
from core.errors import NotFound
from core.model import audit, followers, people, turn_queue
from core.model.actor import Actor
from core.model.context import Context
from core.model.conversation import Conversation, lock, open_conversation
from core.model.pings import PingReason
from core.ports.bridge import Button, Place, Sender
from core.schedules import lifecycle as schedules
from core.schedules import words
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import EndReason, Stopped
from storage.tables import Person, Role
from storage.transaction import Transaction

_CODE_LASTS = 3600
_MOST_PENDING = 20
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def offer_code(ctx: Context, tx: Transaction, platform: str, sender: Sender, place: Place) -> None:
    """One code an hour for each stranger, and few in all, so that a flood is met with silence."""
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
    if direct := tx.lock(person.direct_conversation_id or ""):
        rights = "an operator" if role == "operator" else "a member"
        Conversation(ctx, tx, direct).notice(f"You are in, as {rights}. Try `/checkin help`.")
    return person


def admit_button(here: Conversation, person_id: str) -> Button:
    """`here` is where the person asked."""
    return Button("Let in", f"admit:{here.id}:{person_id}")


def admit(here: Conversation, actor: Actor, person_id: str) -> str:
    require_operator(actor, "let people in")
    person, operator = here.tx.people.get(person_id), here.tx.people.get(actor.person_id)
    if person is None:
        raise NotFound("That person has not asked to be let in.")
    name = wording.escape(person.name)
    direct = here.tx.lock((operator and operator.direct_conversation_id) or "")
    for row in filter(None, [here.row, direct]):
        asked_in = Conversation(here.ctx, here.tx, row)
        asked_in.remove_buttons(lambda _, button: button == admit_button(here, person_id))
    if here.ctx.access.admits(here.tx, person_id):
        return f"{name} is in already."
    person.role, person.pairing_code, person.pairing_expires_at = "member", None, None
    audit.record(here, actor, "pair", f"{person.name} as member", person.id)
    text = f"{wording.escape(actor.name)} has let {name} in. Mention me again with what you need."
    here.notice(text, ping=[person_id], reason=PingReason.OTHER)
    return f"{name} is in, as a member."


def end_work_everywhere(ctx: Context, tx: Transaction, person_id: str) -> None:
    for conversation_id in tx.conversations.with_work_for(person_id):
        end_work(lock(ctx, tx, conversation_id), person_id)


def end_work(here: Conversation, person_id: str) -> None:
    """The person is no longer let in. Their jobs run on, and the exits are still posted."""
    reason, why = EndReason.REQUESTER_REMOVED, "whoever asked is no longer let in"
    ended = [wait for wait in waits.open_waits(here) if wait.requester_id == person_id]
    cancelled = [s for s in here.tx.schedules.open_in(here.id) if s.requester_id == person_id]
    for wait in ended:
        waits.end(here, wait, reason, why)
    for schedule in cancelled:
        schedules.cancel(here, schedule, reason, why)
    for shared in (waits.open_waits(here), here.tx.schedules.open_in(here.id)):
        for row in shared:
            following.drop(here, row, person_id)
    for turn in turn_queue.unfinished(here):
        if turn.requester_id == person_id:
            turn.stopped |= Stopped(everything=True)
    rows: list[followers.Followed] = [*ended, *cancelled]
    if names := ", ".join(filter(None, [cards.subjects(ended), words.subjects(cancelled)])):
        name = wording.escape(people.name_of(here.tx, person_id))
        here.notice(
            f"Stopped {wording.shorten(names, 1500)}, since {name} is no longer let in.",
            ping=[who for each in rows for who in followers.to_ping(here, each)],
            reason=PingReason.OTHER,
        )
