from collections.abc import Collection, Sequence

from sqlmodel import col, select

from storage.queries.base import Queries
from storage.tables import Step


class Steps(Queries):
    def of(self, turn_ids: Collection[int]) -> Sequence[Step]:
        query = select(Step).where(col(Step.turn_id).in_(turn_ids))
        return self._tx.all(query.order_by(col(Step.id)))
