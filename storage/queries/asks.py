from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import col, select

from storage.queries.base import Queries
from storage.states import AskKind, AskStatus
from storage.tables import Ask

_IN_ORDER = select(Ask).order_by(col(Ask.message_number))
_OPEN_IN = _IN_ORDER.where(
    Ask.conversation_id == bindparam("conversation_id"), Ask.status == AskStatus.OPEN
)


class Asks(Queries):
    def open_in(self, conversation_id: str, *kinds: AskKind) -> list[Ask]:
        found = self._tx.all(_OPEN_IN, conversation_id=conversation_id)
        return [asked for asked in found if not kinds or asked.kind in kinds]

    def of_turn(self, turn_id: int) -> Sequence[Ask]:
        return self._tx.all(_IN_ORDER.where(Ask.turn_id == turn_id))

    def unanswered(self, conversation_id: str, request: str) -> Sequence[Ask]:
        """The approvals of this request that have timed out."""
        lapsed = Ask.conversation_id == conversation_id, Ask.status == AskStatus.LAPSED
        return self._tx.all(_IN_ORDER.where(*lapsed, Ask.request == request))
