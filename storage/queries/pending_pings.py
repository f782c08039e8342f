import math
from collections.abc import Sequence

from sqlalchemy import true
from sqlmodel import col, select

from storage.loaded import CONVERSATION_IDS, subset
from storage.queries.base import Queries, Timers
from storage.states import PingKind
from storage.tables import PendingPing

DUE = Timers(PendingPing, col(PendingPing.due_at), true())

_IN_ORDER = select(PendingPing).order_by(col(PendingPing.id))
_IN = subset(PendingPing, col(PendingPing.conversation_id).in_(CONVERSATION_IDS))


class PendingPings(Queries):
    def of(self, conversation_id: str) -> Sequence[PendingPing]:
        found = self._tx.loaded.of_conversation(_IN, conversation_id)
        return sorted(found, key=lambda ping: ping.id or math.inf)

    def held_for(self, person_id: str) -> Sequence[PendingPing]:
        theirs = PendingPing.person_id == person_id, PendingPing.kind == PingKind.HELD
        return self._tx.all(_IN_ORDER.where(*theirs))

    def delete(self, pings: Sequence[PendingPing]) -> None:
        for ping in pings:
            self._tx.delete(ping)
