from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam
from sqlmodel import col, func, select
from sqlmodel.sql.expression import Select

from storage.loaded import CONVERSATION_IDS, subset
from storage.queries.base import Queries, Timers, fixed, is_followed_by
from storage.states import PauseReason, WaitStatus
from storage.tables import ConversationRow, Job, Wait

IS_OPEN = col(Wait.status).in_([status for status in WaitStatus if status != WaitStatus.ENDED])

_DUE_AT, _PROBE_AT = col(Wait.due_at), col(Wait.probe_at)
_OPEN = select(Wait).where(IS_OPEN).order_by(_DUE_AT, col(Wait.created_at))
_OPEN_IN = subset(
    Wait,
    col(Wait.conversation_id).in_(CONVERSATION_IDS),
    IS_OPEN,
    includes=lambda wait: wait.status != WaitStatus.ENDED,
)

ARMED = Timers(Wait, _DUE_AT, col(Wait.status) == fixed(WaitStatus.ARMED))
_TIMED_PAUSES = [fixed(PauseReason.MODEL_OUTAGE), fixed(PauseReason.SIDE_QUESTION)]
RETRIES = Timers(Wait, _DUE_AT, col(Wait.pause_reason).in_(_TIMED_PAUSES))
_IS_PROBED, _PROBE_HOST = _PROBE_AT.is_not(None), col(Wait.probe_host)
_STILL_PROBED = select(ConversationRow, Wait).join(Wait).where(col(Wait.id).in_(bindparam("ids")))


def probes_on(host: str | None) -> Timers[Wait]:
    """Those that this host can run. With None there is only one host, which runs all."""
    ours = _PROBE_HOST.is_(None) | (col(Wait.probe_host) == host)
    return Timers(Wait, _PROBE_AT, _IS_PROBED & ours if host else _IS_PROBED)


def probes_away_from(hosts: Collection[str]) -> Timers[Wait]:
    """Those that none of these hosts can run."""
    return Timers(Wait, _PROBE_AT, _IS_PROBED & _PROBE_HOST.not_in(hosts))


class Soonest(NamedTuple):
    kind: str
    status: WaitStatus
    pause_reason: PauseReason | None
    due_at: float


class Waits(Queries):
    def open_in(self, conversation_id: str) -> Sequence[Wait]:
        """Soonest first."""
        found = self._tx.loaded.of_conversation(_OPEN_IN, conversation_id)
        return sorted(found, key=lambda wait: (wait.due_at, wait.created_at))

    def prefetch(self, conversation_id: str) -> None:
        """Getting an open one by its id then needs no query."""
        self._tx.loaded.of_conversation(_OPEN_IN, conversation_id)

    def open_anywhere(self, most: int) -> Sequence[Wait]:
        return self._tx.all(_OPEN.limit(most))

    def open_for(self, person_id: str) -> Sequence[Wait]:
        """Those that the person has asked for, or follows."""
        theirs = is_followed_by(Wait, person_id) | (Wait.requester_id == person_id)
        return self._tx.all(_OPEN.where(theirs))

    def latest_on_job(self, conversation_id: str, job_id: str) -> str | None:
        query = select(Wait.id).where(
            Wait.conversation_id == conversation_id, Wait.job_id == job_id
        )
        return self._tx.first(query.order_by(col(Wait.created_at).desc()))

    def on_jobs(self, job_ids: Sequence[str]) -> Sequence[Wait]:
        """The oldest first."""
        # By conversation too, which has an index.
        theirs = select(Job.conversation_id).where(col(Job.id).in_(job_ids))
        on_them = col(Wait.conversation_id).in_(theirs), col(Wait.job_id).in_(job_ids)
        return self._tx.all(select(Wait).where(*on_them).order_by(col(Wait.created_at)))

    def latest_ended_without_job(self, most: int) -> Sequence[Wait]:
        query = select(Wait).where(~IS_OPEN, col(Wait.job_id).is_(None))
        return self._tx.all(query.order_by(col(Wait.ended_at).desc()).limit(most))

    def count_open_for(self, person_id: str) -> int:
        return self._tx.count(Wait, Wait.requester_id == person_id, IS_OPEN)

    def count_open(self) -> Sequence[tuple[WaitStatus, PauseReason | None, int]]:
        by = col(Wait.status), col(Wait.pause_reason)
        return self._tx.session.exec(select(*by, func.count()).where(IS_OPEN).group_by(*by)).all()

    def measure_due_probes(self, now: float) -> tuple[int, float | None]:
        return Timers(Wait, _PROBE_AT, _PROBE_AT.is_not(None)).measure_due(self._tx, now)

    def paused_conversations(self, *reasons: PauseReason) -> list[str]:
        paused = select(Wait.conversation_id).where(col(Wait.pause_reason).in_(reasons))
        return sorted(set(self._tx.all(paused)))

    def soonest_by_conversation(self, conversation_ids: Sequence[str]) -> dict[str, list[Soonest]]:
        """For each kind and state of a conversation's open waits, the soonest time, in order."""
        owner, soonest = col(Wait.conversation_id), func.min(_DUE_AT)
        by = owner, col(Wait.kind), col(Wait.status), col(Wait.pause_reason)
        query = Select[Any](*by, soonest).where(owner.in_(conversation_ids), IS_OPEN)
        found: dict[str, list[Soonest]] = {}
        for row in self._tx.session.exec(query.group_by(*by).order_by(soonest)):
            found.setdefault(row[0], []).append(Soonest._make(row[1:]))
        return found

    def still_probed(self, ids: Sequence[str]) -> list[tuple[ConversationRow, Wait]]:
        """Those of these watches that have not ended or found their result meanwhile."""
        found = self._tx.session.exec(_STILL_PROBED, params={"ids": ids})
        return [(row, watch) for row, watch in found if watch.probe_at is not None]

    def lock_leased(self, now: float, until: float) -> list[tuple[ConversationRow, Wait]]:
        """A batch of the watches whose look has begun, and whose lease has not run out."""
        leased = Timers(Wait, _PROBE_AT, col(Wait.probe_claimed) & (now < _PROBE_AT))
        return leased.lock_due(self._tx, until)
