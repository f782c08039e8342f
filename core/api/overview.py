"""Everything that is waited on, and how the service is doing, across platforms."""

import shutil
from functools import cache
from importlib import metadata

from sqlmodel import col, func, select

from core.api import conversations, events, jobs, waits
from core.api.conversations import ConversationView
from core.api.forms import Form, Outcome, PageSize
from core.api.operations import reads
from core.errors import NotFound
from core.model.context import Context
from core.model.views import CheckInView, JobView, Moment, ScheduleView, View
from core.runtime.engine import Engine
from core.schedules import timetable
from core.waits import check_ins
from storage.errors import StorageError
from storage.tables import CheckIn, Conversation, Job, Message, Schedule
from storage.transaction import Transaction, fixed

_MOST_GONE = 100
_LEAST_FREE_BYTES = 2**20


class Overview(View):
    seq: int
    check_ins: list[CheckInView]
    schedules: list[ScheduleView]
    jobs: list[JobView]
    conversations: list[ConversationView]
    more: bool


class EachAtMost(Form):
    limit: PageSize = 200


class BridgeView(View):
    platform: str
    connected: bool
    detail: str
    since: Moment


class OutboxView(View):
    depth: int
    oldest_seconds: float | None


class GoneView(View):
    id: str
    platform: str
    title: str
    gone: str


class Status(View):
    version: str
    host: str
    bridges: list[BridgeView]
    faults: dict[str, str]
    outbox: OutboxView
    gone: list[GoneView]


@cache
def version() -> str:
    return metadata.version("checkback")


@reads
def waiting(ctx: Context, tx: Transaction, asked: EachAtMost) -> Overview:
    """List what is waited on everywhere, soonest first, with the conversations that it is in."""
    seq, most = events.latest_seq(tx), asked.limit
    live = select(CheckIn).where(col(CheckIn.status).in_(check_ins.LIVE))
    looks = tx.all(live.order_by(col(CheckIn.due_at)).limit(most + 1))
    soonest = select(Schedule).order_by(col(Schedule.due_at)).limit(most + 1)
    # A query for each status, so that the many armed ones come in order from their index.
    open_ones = (tx.all(soonest.where(Schedule.status == fixed(s))) for s in timetable.OPEN)
    schedules = sorted((s for found in open_ones for s in found), key=lambda s: s.due_at)
    running = jobs.running_anywhere(ctx, tx, most + 1)
    ids = {item.conversation_id for items in (looks, schedules, running) for item in items}
    places = tx.all(select(Conversation).where(col(Conversation.id).in_(ids)))
    return Overview(
        seq=seq,
        check_ins=[CheckInView.of(wait) for wait in looks[:most]],
        schedules=[ScheduleView.of(schedule) for schedule in schedules[:most]],
        jobs=running[:most],
        conversations=conversations.describe(ctx, tx, places),
        more=max(len(looks), len(schedules), len(running)) > most,
    )


async def cancel(ctx: Context, wait_id: str) -> Outcome:
    """Cancel a check-in or a schedule, or kill a job, by its id alone."""
    match await ctx.db.read(
        lambda tx: tx.get(CheckIn, wait_id) or tx.get(Schedule, wait_id) or tx.get(Job, wait_id)
    ):
        case CheckIn() as wait:
            return await waits.cancel_check_in(ctx, wait.conversation_id, wait_id)
        case Schedule() as schedule:
            return await waits.cancel_schedule(ctx, schedule.conversation_id, wait_id)
        case Job():
            return await jobs.stop(ctx, wait_id)
    raise NotFound(f"There is no check-in, schedule or job {wait_id}.")


async def status(engine: Engine) -> Status:
    ctx = engine.ctx
    outbox, gone = await _deliveries(ctx)
    return Status(
        version=version(),
        host=ctx.host,
        bridges=[
            BridgeView(platform=name, connected=h.connected, detail=h.detail, since=h.since)
            for name, inbox in engine.inboxes.items()
            if (h := inbox.health)
        ],
        faults=dict(engine.faults),
        outbox=outbox,
        gone=gone,
    )


async def can_work(ctx: Context) -> bool:
    """Not if the database fails, for writes alone even, or the home's disk is full."""
    try:
        await ctx.db.read(events.latest_seq)
        return not ctx.db.fault and shutil.disk_usage(ctx.uploads).free >= _LEAST_FREE_BYTES
    except (StorageError, OSError):
        return False


def outbox_of(ctx: Context, tx: Transaction, platform: str | None = None) -> OutboxView:
    owed = select(func.count(), func.min(Message.created_at).filter(col(Message.outbox) == "send"))
    if platform:
        owed = owed.join(Conversation).where(Conversation.platform == platform)
    depth, oldest = tx.session.exec(owed.where(col(Message.outbox).is_not(None))).one()
    age = None if oldest is None else max(0, ctx.clock.now() - oldest)
    return OutboxView(depth=depth, oldest_seconds=age)


@reads
def _deliveries(ctx: Context, tx: Transaction) -> tuple[OutboxView, list[GoneView]]:
    gone = select(Conversation).where(col(Conversation.listed), col(Conversation.gone).is_not(None))
    latest = tx.all(gone.order_by(col(Conversation.updated_at).desc()).limit(_MOST_GONE))
    return outbox_of(ctx, tx), list(map(GoneView.model_validate, latest))
