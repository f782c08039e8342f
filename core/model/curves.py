"""Keeps how far a run had come at each moment, for the chart on its page."""

from core.model.conversation import Conversation
from core.ports.jobs import Outlook
from storage.tables import ProgressCurve

_MOST_POINTS = 120


def note(
    here: Conversation, subject_id: str, series: str | None, started_at: float, outlook: Outlook
) -> None:
    fraction, left = outlook.fraction, outlook.seconds_left
    curve = here.tx.get(ProgressCurve, subject_id)
    if curve is None:
        if fraction is None and left is None:
            return
        curve = here.tx.add(
            ProgressCurve(subject_id=subject_id, conversation_id=here.id, started_at=started_at)
        )
    elif curve.started_at != started_at:  # it has begun again
        curve.started_at, curve.points, curve.first_estimate = started_at, [], None
    elapsed = max(here.now - started_at, 0.0)
    curve.series, curve.estimate = series, None if left is None else round(elapsed + left, 1)
    curve.first_estimate = curve.first_estimate or curve.estimate
    if fraction is not None:
        curve.points = extended(curve.points, round(elapsed, 1), round(fraction, 4))


def extended(points: list[list[float]], elapsed: float, fraction: float) -> list[list[float]]:
    """The points with one more added. Past the limit, the most crowded point is dropped."""
    if len(points) > 1 and points[-2][1] == points[-1][1] == fraction:
        points = points[:-1]  # a standstill needs only its two ends
    points = [*points, [elapsed, fraction]]
    if len(points) > _MOST_POINTS:
        inner = range(1, len(points) - 1)
        del points[min(inner, key=lambda i: points[i + 1][0] - points[i - 1][0])]
    return points
