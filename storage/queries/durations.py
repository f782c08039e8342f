from collections.abc import Sequence

from sqlmodel import col, select

from storage.queries.base import Queries
from storage.tables import Duration

_REMEMBERED_RUNS = 10


class Durations(Queries):
    def of(self, series: str) -> list[float]:
        """The latest first."""
        return [run.seconds for run in self._runs(series)]

    def before(self, series: str, moment: float) -> list[Duration]:
        """Those that had ended by then, the latest first."""
        return [run for run in self._runs(series) if (run.ended_at or 0) <= moment]

    def keep(
        self, series: str, seconds: float, subject_id: str | None = None, at: float | None = None
    ) -> None:
        self._tx.add(Duration(series=series, seconds=seconds, subject_id=subject_id, ended_at=at))
        for old in self._runs(series)[_REMEMBERED_RUNS:]:
            self._tx.delete(old)

    def _runs(self, series: str) -> Sequence[Duration]:
        query = select(Duration).where(Duration.series == series)
        return self._tx.all(query.order_by(col(Duration.id).desc()))
