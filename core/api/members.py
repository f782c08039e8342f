"""The people who are let in, those who ask to be, and how to reach them."""

from pydantic import Field

from core.actions import admissions, direct_chats, members
from core.actions.common import revive
from core.api.forms import Form, Name
from core.api.operations import owner, reads, writes
from core.api.responses import Located, Outcome, People, PersonView, Stranger, Strangers
from core.errors import NotFound, Refused
from core.model import audit, people
from core.model.context import Context
from core.model.conversation import Conversation, open_conversation
from core.ports.bridge import BadRequest, Closed, Place
from storage.transaction import Transaction


class Pairing(Form):
    code: Name
    operator: bool = False


class Target(Form):
    to: Name = Field(description="Such as me, telegram:CHAT, #name or a link.")


@reads
def listed(ctx: Context, tx: Transaction) -> People:
    """List who is let in, by the settings or by pairing."""
    paired = [person.id for person in tx.people.paired()]
    ids = dict.fromkeys([*ctx.access.operators, *ctx.access.allowed, *paired])
    return People(people=[_view(ctx, tx, person_id) for person_id in ids])


@writes
def remove(ctx: Context, tx: Transaction, person_id: str) -> Outcome:
    """Take back what pairing gave, and end the person's waits and schedules."""
    person = tx.people.get(person_id)
    was_paired = bool(person and person.role)
    if person and was_paired:
        person.role = None
        audit.record_global(ctx, tx, owner(tx), "unpair", person.name, person_id)
    role = ctx.access.role(tx, person_id)
    if role is None:
        if not was_paired:
            raise NotFound(f"{person_id} has not been let in.")
        members.end_work_everywhere(ctx, tx, person_id)
        return Outcome(message=f"Removed {person_id}.")
    setting = "CHECKBACK_OPERATORS" if role == "operator" else "CHECKBACK_ALLOW"
    if not was_paired:
        raise Refused(f"{person_id} is let in by {setting}. Remove them there, and restart.")
    return Outcome(message=f"Unpaired {person_id}, but {setting} still lets them in.")


@reads
def pending(ctx: Context, tx: Transaction) -> Strangers:
    """List the strangers who hold a code. The codes are not shown: only they can prove theirs."""
    return Strangers(
        pending=[
            Stranger(id=person.id, name=person.name, expires_at=person.pairing_expires_at or 0)
            for person in tx.people.pairing(ctx.clock.now())
        ]
    )


@writes
def pair(ctx: Context, tx: Transaction, asked: Pairing) -> PersonView:
    """Let in the stranger who was given this code."""
    person = admissions.pair(
        ctx, tx, owner(tx), asked.code, "operator" if asked.operator else "member"
    )
    return _view(ctx, tx, person.id)


async def locate(ctx: Context, asked: Target) -> Located:
    """Find or open the conversation for a platform's chat or person."""
    to = asked.to.strip()
    if to.casefold() == "me":
        to, known = await _me(ctx)
        if known:
            return Located(conversation_id=known, platform=people.platform_of(to), person_id=to)
    platform, _, target = (part.strip() for part in to.partition(":"))
    platforms = [platform.lower().replace("-", "_")]
    if to.startswith(("#", "https://")):  # each bridge knows its own names and links
        platforms, target = list(ctx.bridges), to
    if not (platforms and platforms[0] in ctx.bridges and target):
        configured = ", ".join(ctx.bridges) or "none"
        raise Refused(
            f"to: give me, PLATFORM:CHAT, #name or a link. The platforms set up are: {configured}."
        )
    platform, place = await _only_place(ctx, platforms, target)
    return await _open(ctx, platform, place, f"{platform}:{target}")


async def _only_place(ctx: Context, platforms: list[str], target: str) -> tuple[str, Place]:
    found, refusals = [], []
    for platform in platforms:
        try:
            found.append((platform, await ctx.bridges[platform].locate(target)))
        except (BadRequest, Closed) as error:
            refusals.append(str(error))
    if len(found) > 1:
        raise Refused(f"to: say which, {' or '.join(f'{name}:{target}' for name, _ in found)}.")
    if not found:
        raise Refused(f"to: {'; '.join(refusals)}")
    return found[0]


@reads
def _me(ctx: Context, tx: Transaction) -> tuple[str, str | None]:
    """An operator, and their direct conversation if they have written in one."""
    operators = [
        who for who in ctx.access.known_operators(tx) if people.platform_of(who) in ctx.bridges
    ]
    if not operators:
        raise Refused("to: there is no operator to call me. Try `checkback pair CODE --operator`.")
    for who in operators:
        direct = direct_chats.find(tx, who)
        if direct and direct.listed:
            return who, direct.id
    return operators[0], None


@writes
def _open(ctx: Context, tx: Transaction, platform: str, place: Place, named: str) -> Located:
    here = open_conversation(ctx, tx, platform, place)
    revive(here)
    return Located(
        conversation_id=here.id, platform=platform, person_id=_person_to_ping(here, named)
    )


def _person_to_ping(here: Conversation, named: str) -> str:
    """In a direct chat that is its person, and elsewhere an operator, first one who wrote there."""
    ctx, tx = here.ctx, here.tx
    candidates = [person.id for person in here.members()]
    if here.row.direct:
        candidates.append(named)
    else:
        candidates = [*filter(here.is_operator, candidates), *ctx.access.known_operators(tx)]
    reachable = (who for who in candidates if people.platform_of(who) == here.row.platform)
    return next((who for who in reachable if ctx.access.role(tx, who)), people.OWNER_ID)


def _view(ctx: Context, tx: Transaction, person_id: str) -> PersonView:
    person = tx.people.get(person_id)
    return PersonView(
        id=person_id,
        name=person.name if person else "",
        role=ctx.access.role(tx, person_id) or "member",
        paired=bool(person and person.role),
        in_settings=person_id in (*ctx.access.operators, *ctx.access.allowed),
    )
