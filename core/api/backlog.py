"""How much is still to be done, on all nodes together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlmodel import col

from core.api.operations import reads
from core.api.overview import OutboxView, outbox_of
from core.model.context import Context
from core.schedules import timetable
from core.waits import check_ins
from storage.tables import CheckIn, Job, Schedule, Turn
from storage.transaction import Transaction, fixed


@dataclass(frozen=True, slots=True)
class Backlog:
    check_ins: Mapping[str, int]  # by status
    schedules: Mapping[str, int]
    turns: Mapping[str, int]
    jobs: int
    outboxes: Mapping[str, OutboxView]  # by platform


@reads
def measure(ctx: Context, tx: Transaction) -> Backlog:
    return Backlog(
        check_ins=_by_status(tx, CheckIn, check_ins.LIVE),
        schedules=_by_status(tx, Schedule, timetable.OPEN),
        turns=_by_status(tx, Turn, ("queued", "running")),
        jobs=tx.count(Job, col(Job.ended_at).is_(None)),
        outboxes={platform: outbox_of(ctx, tx, platform) for platform in ctx.bridges},
    )


def _by_status(
    tx: Transaction, table: type[CheckIn | Schedule | Turn], statuses: Sequence[str]
) -> dict[str, int]:
    # A query for each, since the large ones have partial indexes.
    return {status: tx.count(table, col(table.status) == fixed(status)) for status in statuses}
