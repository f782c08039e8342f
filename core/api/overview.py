"""Everything that is waited on, and how the service is doing, across platforms."""

import shutil
from collections.abc import Mapping
from functools import cache
from importlib import metadata

from core.api import conversations, jobs, queues, waits
from core.api.forms import Form, PageSize
from core.api.operations import find_by_id, reads
from core.api.responses import BridgeView, GoneView, OutboxView, Outcome, Overview, Status
from core.errors import NotFound
from core.model import to_view
from core.model.context import Context
from core.model.views import JobView
from storage.errors import StorageError
from storage.tables import Job, Schedule, Wait
from storage.transaction import Transaction

_MOST_GONE = 100
_LEAST_FREE_BYTES = 2**20


class EachAtMost(Form):
    limit: PageSize = 200


@cache
def version() -> str:
    return metadata.version("checkback")


@reads
def waiting(ctx: Context, tx: Transaction, asked: EachAtMost) -> Overview:
    """List what is waited on everywhere, soonest first, with the conversations that it is in."""
    seq, most = tx.events.latest_seq(), asked.limit
    looks, schedules = tx.waits.open_anywhere(most + 1), tx.schedules.open_anywhere(most + 1)
    running = tx.jobs.running_anywhere(most + 1)
    ids = {item.conversation_id for items in (looks, schedules, running) for item in items}
    places = tx.conversations.by_ids(ids)
    return Overview(
        seq=seq,
        check_ins=[to_view.check_in(wait) for wait in looks[:most]],
        schedules=[to_view.schedule(schedule) for schedule in schedules[:most]],
        jobs=[JobView.of(job) for job in running[:most]],
        conversations=conversations.describe(ctx, tx, places),
        more=max(len(looks), len(schedules), len(running)) > most,
    )


async def cancel(ctx: Context, wait_id: str) -> Outcome:
    """Cancel a check-in or a schedule, or kill a job, by its id alone."""
    match await ctx.db.read(lambda tx: find_by_id(tx, wait_id)):
        case Wait() as wait:
            return await waits.cancel_check_in(ctx, wait.conversation_id, wait_id)
        case Schedule() as schedule:
            return await waits.cancel_schedule(ctx, schedule.conversation_id, wait_id)
        case Job():
            return await jobs.stop(ctx, wait_id)
    raise NotFound(f"There is no check-in, schedule or job {wait_id}.")


@reads
def status(
    ctx: Context,
    tx: Transaction,
    bridges: list[BridgeView],
    faults: Mapping[str, str],
    delays: Mapping[str, queues.Delay],
) -> Status:
    """The service's status. The arguments are what only this node knows."""
    measured = queues.measure(ctx, tx, delays)
    unreachable = tx.conversations.closed_or_gone(_MOST_GONE)
    return Status(
        version=version(),
        host=ctx.host,
        bridges=bridges,
        faults={**queues.as_faults(measured), **faults},
        outbox=outbox_of(ctx, tx),
        queues=measured,
        gone=[
            GoneView.of(row, gone=row.gone or row.closed, closed=not row.gone)
            for row in unreachable
        ],
    )


async def can_work(ctx: Context) -> bool:
    """False if the database fails, even for writes alone, or if the home's disk is full."""
    try:
        await ctx.db.read(lambda tx: tx.events.latest_seq())
    except StorageError:
        return False
    return not (ctx.db.fault or disk_fault(ctx))


def disk_fault(ctx: Context) -> str | None:
    try:
        is_full = shutil.disk_usage(ctx.uploads).free < _LEAST_FREE_BYTES
    except OSError as error:
        return f"Cannot use {ctx.uploads}: {error.strerror}."
    return f"The disk that holds {ctx.uploads} has under 1 MB free." if is_full else None


def outbox_of(ctx: Context, tx: Transaction, platform: str | None = None) -> OutboxView:
    depth, oldest = tx.outbox.measure(platform)
    age = None if oldest is None else max(0, ctx.clock.now() - oldest)
    return OutboxView(depth=depth, oldest_seconds=age)
