from collections.abc import Sequence

from sqlmodel import col, select

from storage.loaded import CONVERSATION_IDS, TURN_IDS, subset
from storage.queries.base import Queries
from storage.states import AskKind, AskStatus
from storage.tables import Ask

_IN_ORDER = select(Ask).order_by(col(Ask.message_number))
_OPEN_IN = subset(
    Ask,
    col(Ask.conversation_id).in_(CONVERSATION_IDS),
    Ask.status == AskStatus.OPEN,
    includes=lambda asked: asked.status == AskStatus.OPEN,
)
_OF_TURNS = subset(Ask, col(Ask.turn_id).in_(TURN_IDS))


class Asks(Queries):
    def open_in(self, conversation_id: str, *kinds: AskKind) -> list[Ask]:
        found = _in_order(self._tx.loaded.of_conversation(_OPEN_IN, conversation_id))
        return [asked for asked in found if not kinds or asked.kind in kinds]

    def of_turn(self, turn_id: int) -> Sequence[Ask]:
        return _in_order(self._tx.loaded.of_turn(_OF_TURNS, turn_id))

    def unanswered(self, conversation_id: str, request: str) -> Sequence[Ask]:
        """The approvals of this request that have timed out."""
        lapsed = Ask.conversation_id == conversation_id, Ask.status == AskStatus.LAPSED
        return self._tx.all(_IN_ORDER.where(*lapsed, Ask.request == request))


def _in_order(asks: list[Ask]) -> list[Ask]:
    return sorted(asks, key=lambda asked: asked.message_number)
