from collections.abc import Collection, Sequence
from typing import Literal

from sqlalchemy import ColumnElement
from sqlmodel import col, delete, or_, select

from storage.queries import jobs, schedules, waits
from storage.queries.base import Queries, fixed, is_followed_by
from storage.states import Cause, PauseReason, TurnStatus
from storage.tables import (
    Allowance,
    Ask,
    CallbackRow,
    ConversationRow,
    Event,
    Job,
    Member,
    Message,
    Participant,
    PendingPing,
    ProgressCurve,
    Schedule,
    Step,
    Turn,
    Wait,
)

Listing = Literal["chats", "scheduled", "archived"]

_ID = col(ConversationRow.id)
_LATEST_FIRST = col(ConversationRow.updated_at).desc()
_EXISTS = col(ConversationRow.gone).is_(None)
_IS_SCHEDULED = or_(
    select(Wait.id).where(Wait.conversation_id == _ID, waits.IS_OPEN).exists(),
    select(Schedule.id).where(Schedule.conversation_id == _ID, schedules.IS_OPEN).exists(),
)
_LATEST_SPOKEN_IN = 5
_CONTENTS = (
    Allowance,
    Ask,
    CallbackRow,
    Event,
    Member,
    Message,
    Participant,
    PendingPing,
    ProgressCurve,
    Schedule,
    Step,
    Turn,
    Wait,
)


class Conversations(Queries):
    def at(self, platform: str, address: str) -> str | None:
        there = ConversationRow.platform == platform, ConversationRow.address == address
        return self._tx.first(select(_ID).where(*there))

    def listed_at(self, platform: str, address: str) -> str | None:
        """A place that has only had a greeting or a pairing code is no conversation yet."""
        there = ConversationRow.platform == platform, ConversationRow.address == address
        return self._tx.first(select(_ID).where(*there, col(ConversationRow.listed)))

    def in_channel(self, platform: str, channel: str) -> Sequence[str]:
        there = ConversationRow.platform == platform, ConversationRow.channel == channel
        return self._tx.all(select(_ID).where(*there).order_by(_ID))

    def with_work_for(self, person_id: str) -> Sequence[str]:
        """Those where a wait, a schedule or a job is open that the person owns or follows."""
        return self._tx.all(select(_ID).where(_has_work_for(person_id)).order_by(_ID))

    def of_person(self, person_id: str, platform: str, channel: str) -> list[str]:
        """A channel's conversations that have work for the person, or that they spoke in lately."""
        there = ConversationRow.platform == platform, ConversationRow.channel == channel
        live = select(_ID).where(*there, _EXISTS, ~col(ConversationRow.archived))
        spoke_in = _ID.in_(select(Member.conversation_id).where(Member.person_id == person_id))
        latest = live.where(spoke_in).order_by(_LATEST_FIRST).limit(_LATEST_SPOKEN_IN)
        return sorted({*self._tx.all(live.where(_has_work_for(person_id))), *self._tx.all(latest)})

    def with_work_in(self, platform: str, channel: str) -> Sequence[str]:
        """In a channel, those where anybody's wait, schedule or job is open."""
        there = ConversationRow.platform == platform, ConversationRow.channel == channel
        has_job = select(Job.id).where(Job.conversation_id == _ID, jobs.IS_RUNNING).exists()
        return self._tx.all(select(_ID).where(*there, _IS_SCHEDULED | has_job).order_by(_ID))

    def to_catch_up(self, platform: str, most: int) -> Sequence[ConversationRow]:
        """Those with a wait first, then the latest."""
        waiting = _ID.in_(select(Wait.conversation_id).where(waits.IS_OPEN))
        query = select(ConversationRow).where(ConversationRow.platform == platform, _EXISTS)
        return self._tx.all(query.order_by(waiting.desc(), _LATEST_FIRST).limit(most))

    def listed(
        self, listing: Listing, offset: int = 0, most: int | None = None
    ) -> Sequence[ConversationRow]:
        wanted = col(ConversationRow.archived) == (listing == "archived")
        if listing == "scheduled":
            wanted = _IS_SCHEDULED
        query = select(ConversationRow).where(col(ConversationRow.listed), wanted)
        return self._tx.all(query.order_by(_LATEST_FIRST, _ID).offset(offset).limit(most))

    def with_unread(self) -> Sequence[ConversationRow]:
        shown = col(ConversationRow.listed), ~col(ConversationRow.archived)
        query = select(ConversationRow).where(*shown, col(ConversationRow.unread).is_not(None))
        return self._tx.all(query.order_by(_LATEST_FIRST))

    def by_ids(self, ids: Collection[str]) -> Sequence[ConversationRow]:
        return self._tx.all(select(ConversationRow).where(_ID.in_(ids)))

    def closed_or_gone(self, most: int) -> Sequence[ConversationRow]:
        unreachable = ~_EXISTS | col(ConversationRow.closed).is_not(None)
        query = select(ConversationRow).where(col(ConversationRow.listed), unreachable)
        return self._tx.all(query.order_by(_LATEST_FIRST).limit(most))

    def held_by_budget(self) -> list[tuple[str, str]]:
        """Each with a person for whom a budget has paused something, or kept a turn queued."""
        queued = col(Turn.status) == fixed(TurnStatus.QUEUED)
        # Only a budget gives a due time to a turn that no timer queued.
        late = col(Turn.due_at).is_not(None) & col(Turn.cause).not_in(
            [Cause.CHECK_IN, Cause.SCHEDULE]
        )
        held = (
            select(Wait.conversation_id, Wait.requester_id).where(
                Wait.pause_reason == PauseReason.BUDGET
            ),
            select(Schedule.conversation_id, Schedule.requester_id).where(
                Schedule.pause_reason == PauseReason.BUDGET
            ),
            select(Turn.conversation_id, Turn.requester_id).where(queued, late),
        )
        return sorted(
            {(where, who) for query in held for where, who in self._tx.session.exec(query)}
        )

    def delete(self, row: ConversationRow) -> None:
        """With all that it holds, but for its jobs."""
        self._tx.flush()
        for table in _CONTENTS:
            self._tx.session.exec(delete(table).where(col(table.conversation_id) == row.id))
        self._tx.remove(row)


def _has_work_for(person_id: str) -> ColumnElement[bool]:
    theirs = (
        select(Wait.conversation_id).where(Wait.requester_id == person_id, waits.IS_OPEN),
        select(Schedule.conversation_id).where(
            Schedule.requester_id == person_id, schedules.IS_OPEN
        ),
        select(Wait.conversation_id).where(is_followed_by(Wait, person_id), waits.IS_OPEN),
        select(Schedule.conversation_id).where(
            is_followed_by(Schedule, person_id), schedules.IS_OPEN
        ),
        select(Job.conversation_id).where(Job.requester_id == person_id, jobs.IS_RUNNING),
    )
    return or_(*map(_ID.in_, theirs))
