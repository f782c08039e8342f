from collections.abc import Sequence

from sqlmodel import col, func, select, update

from storage.loaded import CONVERSATION_IDS, TURN_IDS, subset
from storage.queries.base import Queries, Timers, fixed, is_followed_by
from storage.states import EndReason, ScheduleStatus
from storage.tables import Schedule

OPEN = (ScheduleStatus.ARMED, ScheduleStatus.PAUSED)
IS_OPEN = col(Schedule.status).in_(OPEN)
ARMED = Timers(Schedule, col(Schedule.due_at), col(Schedule.status) == fixed(ScheduleStatus.ARMED))

_OF_TURNS = subset(
    Schedule,
    col(Schedule.conversation_id).in_(CONVERSATION_IDS),
    col(Schedule.turn_id).in_(TURN_IDS),
    IS_OPEN,
    includes=lambda schedule: schedule.status in OPEN,
)


class Schedules(Queries):
    def open_in(self, conversation_id: str, most: int | None = None) -> Sequence[Schedule]:
        """Soonest first."""
        query = select(Schedule).where(Schedule.conversation_id == conversation_id, IS_OPEN)
        return self._tx.all(query.order_by(col(Schedule.due_at), col(Schedule.id)).limit(most))

    def open_anywhere(self, most: int) -> list[Schedule]:
        # A query for each status, so that the many armed ones come in order from their index.
        soonest = select(Schedule).order_by(col(Schedule.due_at)).limit(most)
        found = (self._tx.all(soonest.where(Schedule.status == fixed(status))) for status in OPEN)
        return sorted((row for rows in found for row in rows), key=lambda row: row.due_at)[:most]

    def open_for(self, person_id: str, most: int) -> Sequence[Schedule]:
        """Those that the person has asked for, or follows."""
        theirs = is_followed_by(Schedule, person_id) | (Schedule.requester_id == person_id)
        query = select(Schedule).where(theirs, IS_OPEN)
        return self._tx.all(query.order_by(col(Schedule.due_at)).limit(most))

    def paused_in(self, conversation_id: str) -> Sequence[Schedule]:
        query = select(Schedule).where(Schedule.conversation_id == conversation_id)
        return self._tx.all(query.where(Schedule.status == ScheduleStatus.PAUSED))

    def made_in(
        self, conversation_id: str, turn_id: int, *, even_fired: bool = False
    ) -> Sequence[Schedule]:
        if even_fired:
            theirs = Schedule.conversation_id == conversation_id, Schedule.turn_id == turn_id
            counts = col(Schedule.status).in_((*OPEN, ScheduleStatus.FIRED))
            return self._tx.all(select(Schedule).where(*theirs, counts))
        found = self._tx.loaded.of_turn(_OF_TURNS, turn_id)
        return [schedule for schedule in found if schedule.conversation_id == conversation_id]

    def count_open_for(self, person_id: str) -> int:
        return self._tx.count(Schedule, Schedule.requester_id == person_id, IS_OPEN)

    def count(self, status: ScheduleStatus) -> int:
        return self._tx.count(Schedule, Schedule.status == fixed(status))

    def snoozed_from(self, conversation_id: str, ids: Sequence[str]) -> Sequence[Schedule]:
        theirs = Schedule.conversation_id == conversation_id, col(Schedule.snoozed_from).in_(ids)
        return self._tx.all(select(Schedule).where(*theirs, IS_OPEN))

    def soonest_by_conversation(self, conversation_ids: Sequence[str]) -> dict[str, float]:
        owner = col(Schedule.conversation_id)
        query = select(owner, func.min(Schedule.due_at)).where(owner.in_(conversation_ids), IS_OPEN)
        return dict(self._tx.session.exec(query.group_by(owner)).all())

    def cancel_all_in(self, conversation_id: str, reason: EndReason) -> Sequence[str]:
        """Returns their ids."""
        theirs = update(Schedule).where(col(Schedule.conversation_id) == conversation_id, IS_OPEN)
        cancel = theirs.values(
            status=ScheduleStatus.CANCELLED, end_reason=reason, pause_reason=None
        )
        return self._tx.session.scalars(cancel.returning(col(Schedule.id))).all()
