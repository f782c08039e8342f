"""A run's progress against time, beside its estimate and the runs before it."""

from core.api.story_views import Chart, Run
from core.jobs import lifecycle
from storage.tables import Duration, Job, ProgressCurve, Schedule, Wait
from storage.transaction import Transaction

_MOST_EARLIER = 5


def of(tx: Transaction, row: Wait | Job | Schedule, *, succeeded: bool) -> Chart | None:
    """The chart, or None if no progress was measured and there is no earlier run."""
    if isinstance(row, Schedule):
        return None
    curve = tx.get(ProgressCurve, row.id)
    if isinstance(row, Job):
        started_at, series = row.started_at, lifecycle.series(row)
    elif curve:
        started_at, series = curve.started_at, curve.series or ""
    else:
        return None
    earlier = tx.durations.before(series, started_at)[:_MOST_EARLIER]
    points = curve.points if curve else []
    if not (points or earlier):
        return None
    seconds = None if row.ended_at is None else max(row.ended_at - started_at, 0.0)
    return Chart(
        started_at=started_at,
        run=Run(
            id=row.id,
            seconds=seconds,
            points=_with_end_point(points, seconds if succeeded else None),
        ),
        estimate=curve.estimate if curve else None,
        first_estimate=curve.first_estimate if curve else None,
        earlier=[_earlier(tx, run) for run in earlier],
    )


def _earlier(tx: Transaction, run: Duration) -> Run:
    curve = tx.get(ProgressCurve, run.subject_id) if run.subject_id else None
    points = _with_end_point(curve.points if curve else [], run.seconds)
    return Run(id=curve.subject_id if curve else None, seconds=run.seconds, points=points)


def _with_end_point(points: list[list[float]], succeeded_after: float | None) -> list[list[float]]:
    """End a successful run at 100%, whatever progress it last reported."""
    if succeeded_after is None:
        return points
    return [*(point for point in points if point[0] < succeeded_after), [succeeded_after, 1.0]]
