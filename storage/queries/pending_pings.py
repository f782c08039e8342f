from collections.abc import Sequence

from sqlalchemy import bindparam, true
from sqlmodel import col, select

from storage.queries.base import Queries, Timers
from storage.states import PingKind
from storage.tables import PendingPing

DUE = Timers(PendingPing, col(PendingPing.due_at), true())

_IN_ORDER = select(PendingPing).order_by(col(PendingPing.id))
_IN = _IN_ORDER.where(PendingPing.conversation_id == bindparam("conversation_id"))


class PendingPings(Queries):
    def of(self, conversation_id: str) -> Sequence[PendingPing]:
        return self._tx.all(_IN, conversation_id=conversation_id)

    def held_for(self, person_id: str) -> Sequence[PendingPing]:
        theirs = PendingPing.person_id == person_id, PendingPing.kind == PingKind.HELD
        return self._tx.all(_IN_ORDER.where(*theirs))

    def delete(self, pings: Sequence[PendingPing]) -> None:
        for ping in pings:
            self._tx.session.delete(ping)
