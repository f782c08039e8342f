from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property

from sqlalchemy import bindparam
from sqlmodel import col, select

from storage.loaded import CONVERSATION_IDS, TURN_IDS, subset
from storage.queries.base import Queries
from storage.tables import ConversationRow, Job

IS_RUNNING = col(Job.ended_at).is_(None)

_RUNNING = select(Job).where(IS_RUNNING, ~col(Job.inline)).order_by(col(Job.started_at))
_RUNNING_HERE = _RUNNING.where(Job.host == bindparam("host"), col(Job.remote).is_(None))
_THEIRS = col(Job.conversation_id).in_(CONVERSATION_IDS)
_RUNNING_IN = subset(
    Job,
    _THEIRS,
    IS_RUNNING,
    ~col(Job.inline),
    includes=lambda job: job.ended_at is None and not job.inline,
)
_OF_TURNS = subset(Job, _THEIRS, col(Job.turn_id).in_(TURN_IDS))


class Jobs(Queries):
    @cached_property
    def _running_here(self) -> Callable[[str], Sequence[Job]]:
        return cache(lambda host: self._tx.all(_RUNNING_HERE, host=host))

    def running_in(self, conversation_id: str) -> Sequence[Job]:
        return _in_order(self._tx.loaded.of_conversation(_RUNNING_IN, conversation_id))

    def running_beside(self, conversation_id: str, host: str) -> Sequence[Job]:
        """Other conversations' jobs on this machine, as of the transaction's first such call."""
        return [job for job in self._running_here(host) if job.conversation_id != conversation_id]

    def running_anywhere(self, most: int) -> Sequence[Job]:
        return self._tx.all(_RUNNING.limit(most))

    def running_on(self, host: str) -> Sequence[str]:
        """The ids of this host's jobs, and of all jobs over SSH, which any node may take over."""
        ours = (col(Job.host) == host) | col(Job.remote).is_not(None)
        return self._tx.all(select(Job.id).where(ours, IS_RUNNING))

    def running_at(self, remote: str) -> Sequence[Job]:
        return self._tx.all(_RUNNING.where(Job.remote == remote))

    def latest_ended(self, most: int) -> Sequence[Job]:
        """The jobs that ended last, leaving out those of deleted conversations."""
        kept = col(Job.conversation_id).in_(select(ConversationRow.id))
        query = select(Job).where(~IS_RUNNING, ~col(Job.inline), kept)
        return self._tx.all(query.order_by(col(Job.ended_at).desc()).limit(most))

    def away_from(self, hosts: Collection[str]) -> Sequence[Job]:
        """Those that run on none of these hosts, or did when it was last looked at."""
        away = col(Job.host).not_in(hosts) | col(Job.away_since).is_not(None)
        return self._tx.all(select(Job).where(IS_RUNNING, away).order_by(Job.conversation_id))

    def count_running(self, person_id: str | None = None) -> int:
        return self._tx.count(Job, IS_RUNNING, person_id is None or Job.requester_id == person_id)

    def latest_in(self, conversation_id: str, most: int = 10) -> Sequence[Job]:
        """The running ones first."""
        query = select(Job).where(Job.conversation_id == conversation_id, ~col(Job.inline))
        return self._tx.all(query.order_by(~IS_RUNNING, col(Job.started_at).desc()).limit(most))

    def started_in(self, conversation_id: str, turn_id: int) -> Sequence[Job]:
        found = self._tx.loaded.of_turn(_OF_TURNS, turn_id)
        return _in_order([job for job in found if job.conversation_id == conversation_id])

    def ended_between(self, host: str, after: float, before: float, most: int) -> Sequence[Job]:
        ended = col(Job.ended_at)
        query = select(Job).where(Job.host == host, ended > after, ended < before)
        return self._tx.all(query.order_by(ended).limit(most))


def _in_order(jobs: list[Job]) -> list[Job]:
    return sorted(jobs, key=lambda job: job.started_at)
