from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement
from sqlmodel import col, delete, func, or_, select

from storage.queries.base import Queries
from storage.tables import AuditEntry

_ID, _AT = col(AuditEntry.id), col(AuditEntry.at)


class Audit(Queries):
    def latest(
        self,
        most: int,
        *,
        conversation_ids: Collection[str] | None = None,
        person_ids: Collection[str] | None = None,
        actions: Collection[str] | None = None,
        subject_id: str | None = None,
        containing: str | None = None,
        since: float | None = None,
        until: float | None = None,
        before: int | None = None,
    ) -> Sequence[AuditEntry]:
        """The latest first. A person's entries include what ran with their approval."""
        people = col(AuditEntry.person_id), col(AuditEntry.approver_id)
        detail = func.lower(AuditEntry.detail)
        wanted: list[ColumnElement[bool] | bool] = [
            conversation_ids is None or col(AuditEntry.conversation_id).in_(conversation_ids),
            person_ids is None or or_(*(column.in_(person_ids) for column in people)),
            actions is None or col(AuditEntry.action).in_(actions),
            subject_id is None or col(AuditEntry.subject_id) == subject_id,
            containing is None or func.replace(detail, func.lower(containing), "") != detail,
            since is None or since <= _AT,
            until is None or until > _AT,
            before is None or before > _ID,
        ]
        return self._tx.all(select(AuditEntry).where(*wanted).order_by(_ID.desc()).limit(most))

    def expired(self, before: float, after: int | None) -> Sequence[int]:
        return self._expired(_ID, before > _AT, after)

    def delete(self, keys: Sequence[int]) -> None:
        self._tx.session.exec(delete(AuditEntry).where(_ID.in_(keys)))
