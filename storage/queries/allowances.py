from collections.abc import Sequence

from sqlmodel import col, or_, select

from storage.loaded import CONVERSATION_IDS, subset
from storage.queries import waits
from storage.queries.base import Queries
from storage.tables import Allowance, Turn, Wait

_IN_ORDER = select(Allowance).order_by(col(Allowance.created_at), col(Allowance.id))
_ALL_IN = subset(Allowance, col(Allowance.conversation_id).in_(CONVERSATION_IDS))


class Allowances(Queries):
    def for_turn(self, turn: Turn) -> Sequence[Allowance]:
        """The turn's own allowances, and those of the wait whose time or job's exit woke it."""
        if not self._tx.loaded.of_conversation(_ALL_IN, turn.conversation_id):
            return []
        ours = select(Wait.id).where(Wait.conversation_id == turn.conversation_id)
        woke = [Wait.id == turn.wait_id] if turn.wait_id else []
        woke += [Wait.job_id == turn.job_id] if turn.job_id else []
        theirs = col(Allowance.wait_id).in_(ours.where(or_(*woke))) if woke else False
        query = _IN_ORDER.where(Allowance.conversation_id == turn.conversation_id)
        return self._tx.all(query.where(or_(Allowance.turn_id == turn.id, theirs)))

    def for_wait(self, wait: Wait) -> Sequence[Allowance]:
        query = _IN_ORDER.where(Allowance.conversation_id == wait.conversation_id)
        return self._tx.all(query.where(Allowance.wait_id == wait.id))

    def standing_in(self, conversation_id: str | None) -> Sequence[Allowance]:
        """Those of open waits and unfinished turns. With None, in every conversation."""
        open_waits = select(Wait.id).where(Wait.id == Allowance.wait_id, waits.IS_OPEN)
        unfinished = select(Turn.id).where(
            Turn.id == Allowance.turn_id, col(Turn.ended_at).is_(None)
        )
        standing = open_waits.exists() | unfinished.exists()
        there = conversation_id is None or Allowance.conversation_id == conversation_id
        return self._tx.all(_IN_ORDER.where(there, standing))

    def delete(self, conversation_id: str, request: str) -> None:
        query = select(Allowance).where(Allowance.conversation_id == conversation_id)
        for row in self._tx.all(query.where(Allowance.request == request)):
            self._tx.delete(row)
