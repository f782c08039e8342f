from collections.abc import Sequence

from sqlalchemy import Text, bindparam, case, cast, exists, insert
from sqlalchemy.orm import make_transient_to_detached
from sqlmodel import col, func, or_, select

from storage.loaded import CONVERSATION_IDS, subset
from storage.queries.base import Queries, fixed, table_of
from storage.states import Cause, TurnStatus
from storage.tables import Node, Turn

IS_RUNNING = col(Turn.status) == fixed(TurnStatus.RUNNING)
_IS_QUEUED = col(Turn.status) == fixed(TurnStatus.QUEUED)

_INSERT = insert(table_of(Turn)).returning(table_of(Turn).c.id)
_IN = select(Turn).where(Turn.conversation_id == bindparam("conversation_id"))
_THEIRS = col(Turn.conversation_id).in_(CONVERSATION_IDS)
_QUEUED = subset(Turn, _THEIRS, _IS_QUEUED, includes=lambda t: t.status == TurnStatus.QUEUED)
_RUNNING = subset(Turn, _THEIRS, IS_RUNNING, includes=lambda t: t.status == TurnStatus.RUNNING)
_LATEST_IN = _IN.where(col(Turn.started_at).is_not(None)).order_by(col(Turn.id).desc())
_SAID = (
    _IN.where(Turn.id > bindparam("after"), Turn.cause == Cause.PERSON)
    .where(Turn.status != TurnStatus.QUEUED, Turn.prompt != "")
    .order_by(col(Turn.id).desc())
    .limit(bindparam("most"))
)


class Turns(Queries):
    def add(self, turn: Turn) -> None:
        """Insert it now, since its id is needed, and leave all other changes for the commit."""
        session = self._tx.session
        values = {name: value for name, value in turn if name != "id"}
        turn.id = session.connection().execute(_INSERT, values).scalar_one()
        make_transient_to_detached(turn)
        session.add(turn)

    def queued_in(self, conversation_id: str) -> Sequence[Turn]:
        return self._tx.loaded.of_conversation(_QUEUED, conversation_id)

    def running_in(self, conversation_id: str) -> Turn | None:
        return next(iter(self._tx.loaded.of_conversation(_RUNNING, conversation_id)), None)

    def prefetch_wait(self, turn: Turn) -> None:
        """Read ahead what a look will change: the open waits, and the card of the turn's wait."""
        self._tx.waits.prefetch(turn.conversation_id)
        if turn.wait_id:
            self._tx.messages.prefetch_card(turn)

    def make_way_for(self, turn: Turn) -> None:
        """Only one turn may be running, so the end of the one before has to be written first."""
        self._tx.loaded.flush_changes(Turn, turn.conversation_id, apart_from=turn)

    def running_anywhere(self) -> Sequence[Turn]:
        return self._tx.all(select(Turn).where(IS_RUNNING))

    def conversations_with_work(self, node: str | None = None) -> list[str]:
        """Those with a queued turn, or a running one: on this node, if one is given."""
        owner = select(Turn.conversation_id).distinct()
        running = owner.where(IS_RUNNING, node is None or Turn.node == node)
        return sorted({*self._tx.all(owner.where(_IS_QUEUED)), *self._tx.all(running)})

    def measure_waiting(self) -> tuple[int, float | None]:
        """How many conversations could begin a turn, and since when the first could have.

        A turn behind another of its own conversation, or one that a budget holds, is not counted.
        """
        other = table_of(Turn).alias("other").c
        same = other.conversation_id == Turn.conversation_id
        is_busy = exists().where(same, other.status == fixed(TurnStatus.RUNNING))
        ran = select(other.ended_at).where(same, other.claims > 0, other.ended_at.is_not(None))
        free_at = ran.order_by(other.id.desc()).limit(1).scalar_subquery()
        since = case((free_at > Turn.created_at, free_at), else_=Turn.created_at)
        is_timed = col(Turn.cause).in_([Cause.CHECK_IN, Cause.SCHEDULE])
        not_held = col(Turn.due_at).is_(None) | is_timed
        query = select(func.count(col(Turn.conversation_id).distinct()), func.min(since))
        return self._tx.session.exec(query.where(_IS_QUEUED, not_held, ~is_busy)).one()

    def orphaned(self, own_node: str) -> Sequence[Turn]:
        """Those that were running on a node that is gone."""
        gone = (Turn.node != own_node, col(Turn.node).not_in(select(Node.id)))
        return self._tx.all(select(Turn).where(IS_RUNNING, *gone).order_by(Turn.conversation_id))

    def ended_for(
        self, conversation_id: str, agent_id: str, started_after: float, most: int
    ) -> list[Turn]:
        """The turns that this agent has run and ended, with the latest to start first."""
        ran = Turn.agent_id == agent_id, Turn.claims > 0, col(Turn.ended_at).is_not(None)
        query = _LATEST_IN.where(*ran, col(Turn.started_at) > started_after).limit(most)
        found = self._tx.all(query, conversation_id=conversation_id)
        return sorted(found, key=lambda turn: -(turn.started_at or 0))

    def with_files(self, conversation_id: str, most: int) -> Sequence[Turn]:
        """The started turns that came with files, the latest first."""
        query = _LATEST_IN.where(cast(Turn.files, Text) != "[]")
        return self._tx.all(query.limit(most), conversation_id=conversation_id)

    def last_started(self, conversation_id: str) -> Turn | None:
        return self._tx.first(_LATEST_IN, conversation_id=conversation_id)

    def said_since(self, conversation_id: str, turn_id: int, most: int) -> Sequence[Turn]:
        """People's messages that have reached an agent, the latest first."""
        return self._tx.all(_SAID, conversation_id=conversation_id, after=turn_id, most=most)

    def latest_failed(self, conversation_id: str) -> Turn | None:
        """The latest failed turn, leaving out those whose failure the thread is not told of."""
        told = col(Turn.cause).not_in([Cause.ESTIMATE, Cause.NUDGE])
        query = _IN.where(Turn.status == TurnStatus.FAILED, told).order_by(col(Turn.id).desc())
        return self._tx.first(query, conversation_id=conversation_id)

    def of_message(self, conversation_id: str, number: int) -> Sequence[Turn]:
        """One for each agent that the message went to."""
        query = _IN.where(Turn.message_number == number).order_by(col(Turn.id))
        return self._tx.all(query, conversation_id=conversation_id)

    def about_job(self, conversation_id: str, job_id: str) -> Sequence[Turn]:
        return self._tx.all(_IN.where(Turn.job_id == job_id), conversation_id=conversation_id)

    def ids_about(self, conversation_id: str, subject_ids: Sequence[str], most: int) -> list[int]:
        """The latest that these waits, jobs or schedules woke."""
        about = (col(c).in_(subject_ids) for c in (Turn.wait_id, Turn.job_id, Turn.schedule_id))
        query = select(Turn.id).where(Turn.conversation_id == conversation_id, or_(*about))
        return list(self._tx.all(query.order_by(col(Turn.id).desc()).limit(most)))

    def count(self, status: TurnStatus) -> int:
        return self._tx.count(Turn, Turn.status == fixed(status))
