from collections.abc import Sequence

from sqlalchemy import exists
from sqlmodel import col, delete, func, select

from storage.queries import schedules
from storage.queries.base import Queries
from storage.tables import Job, Schedule, Transition, Wait

_ID, _SUBJECT = col(Transition.id), col(Transition.subject_id)


class Transitions(Queries):
    def of(self, subject_id: str) -> Sequence[Transition]:
        return self._tx.all(select(Transition).where(subject_id == _SUBJECT).order_by(_ID))

    def expired(self, before: float, after: int | None) -> Sequence[int]:
        """The next batch of transitions to delete.

        A wait, a job or a one-off schedule keeps all of its transitions until it ended before
        `before`. A recurring schedule may never end, so each of its transitions expires by its own
        time.
        """
        wait, job = (
            exists().where(
                col(table.id) == _SUBJECT, func.coalesce(table.ended_at, before) >= before
            )
            for table in (Wait, Job)
        )
        pending = schedules.IS_OPEN | (col(Schedule.due_at) >= before)
        once = exists().where(col(Schedule.id) == _SUBJECT, col(Schedule.rule).is_(None), pending)
        return self._expired(_ID, (col(Transition.at) < before) & ~(wait | job | once), after)

    def delete(self, keys: Sequence[int]) -> None:
        self._tx.session.exec(delete(Transition).where(_ID.in_(keys)))
