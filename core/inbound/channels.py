"""The conversations that a command reaches when it comes from a channel and no thread."""

from collections.abc import Sequence

from sqlmodel import col, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from core.model import people
from core.model.context import Context
from core.model.conversation import Room, enter
from core.schedules import timetable
from core.waits import check_ins
from storage.tables import CheckIn, Conversation, Job, Member, Schedule
from storage.transaction import Transaction

_LATEST = 5


def rooms_of(ctx: Context, tx: Transaction, person_id: str, channel: str) -> list[Room]:
    """Those where something of the person's is open, and the latest that they spoke in."""
    here = _conversations(person_id, channel)
    theirs = (
        select(CheckIn.conversation_id).where(
            CheckIn.requester_id == person_id, col(CheckIn.status).in_(check_ins.LIVE)
        ),
        select(Schedule.conversation_id).where(
            Schedule.requester_id == person_id, col(Schedule.status).in_(timetable.OPEN)
        ),
        select(Job.conversation_id).where(
            Job.requester_id == person_id, col(Job.ended_at).is_(None)
        ),
    )
    spoke_in = select(Member.conversation_id).where(Member.person_id == person_id)
    latest = here.where(col(Conversation.id).in_(spoke_in)).order_by(
        col(Conversation.updated_at).desc()
    )
    waiting = here.where(or_(*(col(Conversation.id).in_(query) for query in theirs)))
    found = {*tx.all(waiting), *tx.all(latest.limit(_LATEST))}
    return [enter(ctx, tx, conversation_id) for conversation_id in sorted(found)]


def waits_of(tx: Transaction, person_id: str, channel: str) -> Sequence[CheckIn]:
    return tx.all(
        select(CheckIn)
        .where(CheckIn.requester_id == person_id, col(CheckIn.status).in_(check_ins.LIVE))
        .where(col(CheckIn.conversation_id).in_(_conversations(person_id, channel)))
    )


def _conversations(person_id: str, channel: str) -> SelectOfScalar[str]:
    return select(Conversation.id).where(
        Conversation.platform == people.platform_of(person_id),
        Conversation.channel == channel,
        col(Conversation.archived).is_(False),
        col(Conversation.gone).is_(None),
    )
