"""The people who are let in, those who ask to be, and how to reach them."""

from typing import Literal

from pydantic import Field
from sqlmodel import col, select

from core import conversations
from core.api.forms import Form, Name, Outcome
from core.api.operations import reads, writes
from core.errors import NotFound, Refused
from core.inbound import pairing
from core.model import people
from core.model.context import Context
from core.model.conversation import Room, open_room
from core.model.views import Moment, View
from core.ports.bridge import BadRequest, Gone, Place
from storage.tables import Conversation, Person
from storage.transaction import Transaction


class PersonView(View):
    id: str
    name: str
    role: Literal["member", "operator"]
    paired: bool
    in_settings: bool


class People(View):
    people: list[PersonView]


class Stranger(View):
    id: str
    name: str
    expires_at: Moment


class Strangers(View):
    pending: list[Stranger]


class Pairing(Form):
    code: Name
    operator: bool = False


class Target(Form):
    to: Name = Field(description="Such as telegram:CHAT, slack:C123, or me.")


class Located(View):
    conversation_id: str
    platform: str
    person_id: str = Field(description="Whom to ping there.")


@reads
def listed(ctx: Context, tx: Transaction) -> People:
    """List who is let in, by the settings or by pairing."""
    paired = tx.all(select(Person.id).where(col(Person.role).is_not(None)).order_by(col(Person.id)))
    ids = dict.fromkeys([*ctx.access.operators, *ctx.access.allowed, *paired])
    return People(people=[_view(ctx, tx, person_id) for person_id in ids])


@writes
def remove(ctx: Context, tx: Transaction, person_id: str) -> Outcome:
    """Take back what pairing gave."""
    person = tx.get(Person, person_id)
    was_paired = bool(person and person.role)
    if person:
        person.role = None
    role = ctx.access.role(tx, person_id)
    if role is None:
        if not was_paired:
            raise NotFound(f"{person_id} has not been let in.")
        return Outcome(message=f"Removed {person_id}.")
    setting = "CHECKBACK_OPERATORS" if role == "operator" else "CHECKBACK_ALLOW"
    if not was_paired:
        raise Refused(f"{person_id} is let in by {setting}. Remove them there, and restart.")
    return Outcome(message=f"Unpaired {person_id}, but {setting} still lets them in.")


@reads
def pending(ctx: Context, tx: Transaction) -> Strangers:
    """List the strangers who hold a code. The codes are not shown: only they can prove theirs."""
    waiting = select(Person).where(col(Person.pairing_expires_at) > ctx.clock.now())
    return Strangers(
        pending=[
            Stranger(id=person.id, name=person.name, expires_at=person.pairing_expires_at or 0)
            for person in tx.all(waiting.order_by(col(Person.pairing_expires_at)))
        ]
    )


@writes
def pair(ctx: Context, tx: Transaction, asked: Pairing) -> PersonView:
    """Let in the stranger who was given this code."""
    person = pairing.redeem(ctx, tx, asked.code, "operator" if asked.operator else "member")
    return _view(ctx, tx, person.id)


async def locate(ctx: Context, asked: Target) -> Located:
    """Find or open the conversation for a platform's chat or person."""
    to = asked.to.strip()
    if to.casefold() == "me":
        to, known = await _me(ctx)
        if known:
            return Located(conversation_id=known, platform=people.platform_of(to), person_id=to)
    platform, _, target = (part.strip() for part in to.partition(":"))
    platform = platform.lower().replace("-", "_")
    if platform not in ctx.bridges or not target:
        configured = ", ".join(ctx.bridges) or "none"
        raise Refused(f"to: give me, or PLATFORM:CHAT. The platforms set up are: {configured}.")
    try:
        place = await ctx.bridges[platform].locate(target)
    except (BadRequest, Gone) as error:
        raise Refused(f"to: {error}") from None
    return await _open(ctx, platform, place, f"{platform}:{target}")


@reads
def _me(ctx: Context, tx: Transaction) -> tuple[str, str | None]:
    """An operator, and their direct conversation if they have written in one."""
    operators = [
        who for who in ctx.access.known_operators(tx) if people.platform_of(who) in ctx.bridges
    ]
    if not operators:
        raise Refused("to: there is no operator to call me. Try `checkback pair CODE --operator`.")
    for who in operators:
        person = tx.get(Person, who)
        direct = tx.get(Conversation, (person and person.direct_conversation_id) or "")
        if direct and direct.listed and not direct.gone:
            return who, direct.id
    return operators[0], None


@writes
def _open(ctx: Context, tx: Transaction, platform: str, place: Place, named: str) -> Located:
    room = open_room(ctx, tx, platform, place)
    conversations.revive(room)
    return Located(conversation_id=room.id, platform=platform, person_id=_reader(room, named))


def _reader(room: Room, named: str) -> str:
    """In a direct chat, its person. Elsewhere an operator, and best one who has spoken there."""
    ctx, tx = room.ctx, room.tx
    candidates = [person.id for person in room.members()]
    if room.conversation.direct:
        candidates.append(named)
    else:
        candidates = [*filter(room.is_operator, candidates), *ctx.access.known_operators(tx)]
    here = (who for who in candidates if people.platform_of(who) == room.conversation.platform)
    return next((who for who in here if ctx.access.role(tx, who)), people.OWNER_ID)


def _view(ctx: Context, tx: Transaction, person_id: str) -> PersonView:
    person = tx.get(Person, person_id)
    return PersonView(
        id=person_id,
        name=person.name if person else "",
        role=ctx.access.role(tx, person_id) or "member",
        paired=bool(person and person.role),
        in_settings=person_id in (*ctx.access.operators, *ctx.access.allowed),
    )
