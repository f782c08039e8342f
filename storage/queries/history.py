"""A conversation's past, as an agent is shown it.

Every turn reads dozens of these and changes none, so they are plain values and not rows. A query
writes out only the changes that it could see, which leaves those of a batch to be written together.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from storage.queries.base import Queries, fixed, table_of
from storage.states import Cause, MessageKind, TurnStatus
from storage.tables import Message, Step, StoredFile, Turn

_TURNS_SEARCHED_FOR_LOOKS = 20


class PastTurn(NamedTuple):
    id: int
    agent_id: str
    cause: Cause
    status: TurnStatus
    steered: bool
    prompt: str
    reply: str
    files: list[StoredFile]
    started_at: float


class PastLook(NamedTuple):
    id: int
    wait_id: str | None
    schedule_id: str | None
    reply: str
    started_at: float


class PastStep(NamedTuple):
    turn_id: int
    tool: str
    arguments: dict[str, Any]
    result: str


class PastPost(NamedTuple):
    number: int
    text: str
    files: list[StoredFile]
    created_at: float


_TURN, _STEP, _MESSAGE = table_of(Turn).c, table_of(Step).c, table_of(Message).c
_HAS_STARTED = _TURN.conversation_id == bindparam("conversation_id"), _TURN.started_at.is_not(None)
_NOTABLE = (
    select(*_TURN[PastTurn._fields])
    .where(*_HAS_STARTED, _TURN.id > bindparam("after"), _TURN.id != bindparam("current"))
    .where(~_TURN.routine)
    .order_by(_TURN.id.desc())
    .limit(bindparam("most"))
)
_RECENT = select(_TURN.id).where(*_HAS_STARTED).order_by(_TURN.id.desc()).correlate(None)
_LOOKS = (
    select(*_TURN[PastLook._fields])
    .where(_TURN.id.in_(_RECENT.limit(_TURNS_SEARCHED_FOR_LOOKS)), _TURN.routine)
    .where(_TURN.status == fixed(TurnStatus.DONE), _TURN.cause != fixed(Cause.ESTIMATE))
    .where(_TURN.agent_id == bindparam("agent_id"))
    .order_by(_TURN.id.desc())
)
_STEPS = (
    select(*_STEP[PastStep._fields]).where(_STEP.turn_id.in_(bindparam("ids"))).order_by(_STEP.id)
)
_OWN_KINDS = (MessageKind.REMINDER, MessageKind.REPLY, MessageKind.NOTICE)
_POSTS = (
    select(*_MESSAGE[PastPost._fields])
    .where(_MESSAGE.conversation_id == bindparam("conversation_id"))
    .where(_MESSAGE.number > bindparam("after"), _MESSAGE.turn_id.is_(None))
    .where(_MESSAGE.kind.in_(list(map(fixed, _OWN_KINDS))))
    .order_by(_MESSAGE.number)
)


class History(Queries):
    def notable_turns(self, current: Turn, after: int, most: int) -> list[PastTurn]:
        """The latest first, without the routine ones and the current one."""
        owner = current.conversation_id
        self._tx.loaded.flush_changes(Turn, owner, apart_from=current)
        found = self._plain(
            _NOTABLE, conversation_id=owner, current=current.id, after=after, most=most
        )
        return list(map(PastTurn._make, found))

    def looks(self, current: Turn, most: int) -> list[PastLook]:
        """Among the latest turns, the routine ones of the same wait or schedule, if it has one."""
        owner = current.conversation_id
        self._tx.loaded.flush_changes(Turn, owner, apart_from=current)
        found = self._plain(_LOOKS, conversation_id=owner, agent_id=current.agent_id)
        return [
            look
            for look in map(PastLook._make, found)
            if current.wait_id in (None, look.wait_id)
            and current.schedule_id in (None, look.schedule_id)
        ][:most]

    def steps(self, conversation_id: str, turn_ids: Collection[int]) -> list[PastStep]:
        if not turn_ids:
            return []
        self._tx.loaded.flush_changes(Step, conversation_id)
        return list(map(PastStep._make, self._plain(_STEPS, ids=list(turn_ids))))

    def posts_with_no_turn(self, conversation_id: str, after: int) -> list[PastPost]:
        self._tx.loaded.flush_changes(Message, conversation_id)
        found = self._plain(_POSTS, conversation_id=conversation_id, after=after)
        return list(map(PastPost._make, found))
