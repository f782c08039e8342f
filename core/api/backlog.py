"""How much is still to be done, on all nodes together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.api import queues
from core.api.operations import reads
from core.api.overview import outbox_of
from core.api.responses import OutboxView, QueueView
from core.model import pauses
from core.model.context import Context
from storage.states import ScheduleStatus, TurnStatus
from storage.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Backlog:
    check_ins: Mapping[str, int]  # by status, as the API names it
    schedules: Mapping[str, int]
    turns: Mapping[str, int]
    jobs: int
    outboxes: Mapping[str, OutboxView]  # by platform
    queues: Sequence[QueueView]


@reads
def measure(ctx: Context, tx: Transaction, delays: Mapping[str, queues.Delay]) -> Backlog:
    check_ins = dict.fromkeys(("armed", "queued", "put_off", "held", "looking"), 0)
    for status, reason, count in tx.waits.count_open():
        check_ins[pauses.public_status(status, reason)] += count
    armed, paused = map(tx.schedules.count, (ScheduleStatus.ARMED, ScheduleStatus.PAUSED))
    return Backlog(
        check_ins=check_ins,
        schedules={"armed": armed, "held": paused},
        turns={
            status: tx.turns.count(status) for status in (TurnStatus.QUEUED, TurnStatus.RUNNING)
        },
        jobs=tx.jobs.count_running(),
        outboxes={platform: outbox_of(ctx, tx, platform) for platform in ctx.bridges},
        queues=queues.measure(ctx, tx, delays),
    )
