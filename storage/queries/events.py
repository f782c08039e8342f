from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam
from sqlmodel import col, delete, func, select
from sqlmodel.sql.expression import Select

from storage.queries import turns
from storage.queries.base import Queries, table_of
from storage.tables import Event, Turn

DELTAS = ("content_delta", "thinking_delta")

_SEQ, _EVENT = col(Event.seq), table_of(Event).c


class Logged(NamedTuple):
    """An event, as a client is sent it."""

    seq: int
    type: str
    payload: dict[str, Any]


# Every client runs these after every commit, so they are built only once.
_LATEST = select(func.max(_EVENT.seq))
_BETWEEN = (
    Select[Any](*_EVENT[Logged._fields])
    .where(_EVENT.seq > bindparam("after"), _EVENT.seq <= bindparam("until"))
    .order_by(_EVENT.seq)
    .limit(bindparam("most"))
)
_BETWEEN_IN = _BETWEEN.where(_EVENT.conversation_id == bindparam("conversation_id"))


class Events(Queries):
    def latest_seq(self) -> int:
        """The number of the latest event.

        Read it before the rows that go with it. A client may then see a change twice, which does no
        harm, but it cannot miss one.
        """
        return self._plain(_LATEST)[0][0] or 0

    def earliest_seq(self) -> int:
        return self._tx.first(select(func.min(_SEQ))) or 0

    def between(
        self, after: int, until: int, conversation_id: str | None, most: int
    ) -> list[Logged]:
        query = _BETWEEN_IN if conversation_id else _BETWEEN
        found = self._plain(
            query, after=after, until=until, conversation_id=conversation_id, most=most
        )
        return list(map(Logged._make, found))

    def posts_between(self, after: int, until: int, since: float, most: int) -> Sequence[Event]:
        posts = Event.type == "chat.message.created", Event.at > since
        query = select(Event).where(after < _SEQ, until >= _SEQ, *posts)
        return self._tx.all(query.order_by(_SEQ).limit(most))

    def streamed_by(self, turn: Turn) -> Sequence[Event]:
        """What the turn's latest try has sent."""
        theirs = select(Event).where(Event.conversation_id == turn.conversation_id)
        start = self._tx.first(theirs.where(Event.type == "message_start").order_by(_SEQ.desc()))
        if start is None or start.payload["turn_id"] != turn.id:
            return []
        streamed = col(Event.type).in_((*DELTAS, "tool_start", "tool_result"))
        return self._tx.all(theirs.where(start.seq < _SEQ, streamed).order_by(_SEQ))

    def expired(self, before: float, deltas_before: float, after: int | None) -> Sequence[int]:
        streaming = select(Turn.conversation_id).where(turns.IS_RUNNING)
        old_delta = (
            col(Event.type).in_(DELTAS)
            & (col(Event.at) < deltas_before)
            & col(Event.conversation_id).not_in(streaming)
        )
        # The latest stays, since clients take their place in the log from it.
        old = ((col(Event.at) < before) | old_delta) & (self.latest_seq() > _SEQ)
        return self._expired(_SEQ, old, after)

    def delete(self, keys: Sequence[int]) -> None:
        self._tx.session.exec(delete(Event).where(_SEQ.in_(keys)))

    def delete_snapshots(self, of: Collection[str]) -> None:
        self._tx.session.exec(delete(Event).where(col(Event.snapshot_of).in_(of)))
