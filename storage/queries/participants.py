from collections.abc import Collection, Sequence
from functools import cached_property

from sqlalchemy import bindparam
from sqlmodel import col, select, update

from storage.queries.base import Queries
from storage.tables import ConversationRow, Participant

_IN = select(Participant).where(col(Participant.conversation_id).in_(bindparam("ids")))


class Participants(Queries):
    """Nearly every post needs these, so a transaction reads a conversation's only once."""

    @cached_property
    def _read(self) -> dict[str, dict[str, Participant]]:
        return {}

    def prefetch(self, conversation_ids: Collection[str]) -> None:
        if missing := [key for key in conversation_ids if key not in self._read]:
            self._read.update({key: {} for key in missing})
            for row in self._tx.all(_IN, ids=missing):
                self._read[row.conversation_id][row.agent_id] = row

    def of(self, conversation_id: str) -> dict[str, Participant]:
        """By agent."""
        if conversation_id not in self._read:
            self.prefetch({conversation_id, *self._tx.locked})
        return self._read[conversation_id]

    def get_or_add(self, conversation_id: str, agent_id: str) -> Participant:
        if agent_id not in (known := self.of(conversation_id)):
            row = Participant(conversation_id=conversation_id, agent_id=agent_id)
            known[agent_id] = self._tx.add(row)
        return known[agent_id]

    def joined_or_overridden(self) -> Sequence[Participant]:
        chosen = col(Participant.joined) | col(Participant.model).is_not(None)
        return self._tx.all(select(Participant).where(chosen))

    def in_terminal(self, session_id: str, copy: str) -> Participant | None:
        """The agent that is linked to this terminal session, or that runs the session `copy`.

        Conversations that are gone from their platform are left out.
        """
        linked = (
            select(Participant).join(ConversationRow).where(col(ConversationRow.gone).is_(None))
        )
        session = col(Participant.terminal_session)
        return self._tx.first(linked.where(session == session_id)) or self._tx.first(
            linked.where(session > "", Participant.session == copy)
        )

    def unlink_terminal(self, session_id: str) -> None:
        linked = col(Participant.terminal_session) == session_id
        self._tx.session.exec(update(Participant).where(linked).values(terminal_session=None))
