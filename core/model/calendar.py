"""The days and months that usage is counted in. They are the same for everybody."""

from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from core.model.context import Context


class Span(NamedTuple):
    since: float
    until: float


def today(ctx: Context) -> Span:
    first = _midnight(ctx)
    return Span(first.timestamp(), (first + timedelta(days=1)).timestamp())


def this_month(ctx: Context) -> Span:
    first = _midnight(ctx).replace(day=1)
    return Span(first.timestamp(), (first + timedelta(days=31)).replace(day=1).timestamp())


def _midnight(ctx: Context) -> datetime:
    now = datetime.fromtimestamp(ctx.clock.now(), ZoneInfo(ctx.rules.usage_zone))
    return now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
