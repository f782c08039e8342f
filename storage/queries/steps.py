import math
from collections.abc import Collection, Sequence

from sqlmodel import col

from storage.loaded import TURN_IDS, subset
from storage.queries.base import Queries
from storage.tables import Step

_OF_TURNS = subset(Step, col(Step.turn_id).in_(TURN_IDS))
_IN_ORDER = _OF_TURNS.query.order_by(col(Step.id))


class Steps(Queries):
    def of(self, turn_ids: Collection[int]) -> Sequence[Step]:
        return self._tx.all(_IN_ORDER, turn_ids=list(turn_ids))

    def of_turn(self, turn_id: int) -> Sequence[Step]:
        """In order. One that was added just now has no id yet."""
        found = self._tx.loaded.of_turn(_OF_TURNS, turn_id)
        return sorted(found, key=lambda step: step.id or math.inf)
