"""Removing the records that only matter for a while. What was said in a conversation stays."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, exists
from sqlalchemy.orm import Mapped
from sqlmodel import SQLModel, col, delete, func, select

from core.model.context import Context
from core.schedules import timetable
from storage.tables import CheckIn, Event, Job, Message, Receipt, Schedule, Transition, Turn
from storage.transaction import Transaction, fixed

_HOUR, _DAY = 3600.0, 86400.0
_FIRST_AFTER = _HOUR
_EVERY = 6 * _HOUR
_BATCH = 500

_DELTAS_LAST = _HOUR
_UNUSED_UPLOADS_LAST = _DAY
_RECEIPTS_LAST_AT_LEAST = 7 * _DAY  # for as long as Pub/Sub delivers an event again by default


async def keep_tidy(ctx: Context) -> None:
    await ctx.clock.sleep(_FIRST_AFTER)
    while True:
        await tidy(ctx)
        await ctx.clock.sleep(_EVERY)


async def tidy(ctx: Context) -> None:
    now = ctx.clock.now()
    cutoff = now - ctx.rules.retention_days * _DAY
    receipts_cutoff = min(cutoff, now - _RECEIPTS_LAST_AT_LEAST)
    await _prune(ctx, Event, col(Event.seq), _old_events(now, cutoff))
    await _prune(ctx, Receipt, col(Receipt.key), col(Receipt.at) < receipts_cutoff)
    await _prune(ctx, Transition, col(Transition.id), _old_transitions(cutoff))
    await _discard_logs(ctx, cutoff)
    await _remove_unused_uploads(ctx, now - _UNUSED_UPLOADS_LAST)


def _old_events(now: float, cutoff: float) -> ColumnElement[bool]:
    streaming = select(Turn.conversation_id).where(Turn.status == fixed("running"))
    old_delta = (
        col(Event.type).in_(["content_delta", "thinking_delta"])
        & (col(Event.at) < now - _DELTAS_LAST)
        & col(Event.conversation_id).not_in(streaming)
    )
    # The latest stays, since clients take their place in the log from it.
    latest = select(func.max(Event.seq)).correlate(None).scalar_subquery()
    return ((col(Event.at) < cutoff) | old_delta) & (col(Event.seq) < latest)


def _old_transitions(cutoff: float) -> ColumnElement[bool]:
    """A life is kept whole until it is long over, but a recurring schedule's never is."""
    subject = col(Transition.subject_id)
    recent = [
        exists().where(subject == table.id, func.coalesce(table.ended_at, cutoff) >= cutoff)
        for table in (CheckIn, Job)
    ]
    pending = col(Schedule.status).in_(timetable.OPEN) | (col(Schedule.due_at) >= cutoff)
    once = exists().where(subject == Schedule.id, col(Schedule.rule).is_(None), pending)
    return (col(Transition.at) < cutoff) & ~(recent[0] | recent[1] | once)


async def _prune(
    ctx: Context, table: type[SQLModel], key: Mapped[Any], old: ColumnElement[bool]
) -> None:
    """Readers do the searching, so that the writer is held up only for one batch at a time."""

    def remove(keys: list[Any], tx: Transaction) -> None:
        tx.session.exec(delete(table).where(key.in_(keys)))

    query = first = select(key).where(old).order_by(key).limit(_BATCH)
    while keys := list(await ctx.db.read(partial(Transaction.all, query=query))):
        await ctx.db.write(partial(remove, keys))
        query = first.where(key > keys[-1])


async def _discard_logs(ctx: Context, cutoff: float) -> None:
    mark = f"logs_discarded:{ctx.host}"
    ended = col(Job.ended_at)

    def next_batch(tx: Transaction) -> list[Job]:
        old = (Job.host == ctx.host, ended > float(tx.recall(mark) or 0), ended < cutoff)
        return list(tx.all(select(Job).where(*old).order_by(ended).limit(_BATCH)))

    while jobs := await ctx.db.read(next_batch):
        for job in jobs:
            await ctx.jobs.discard(job.id)
        await ctx.db.write(partial(Transaction.remember, key=mark, value=str(jobs[-1].ended_at)))


async def _remove_unused_uploads(ctx: Context, cutoff: float) -> None:
    def list_old() -> list[Path]:
        return [path for path in ctx.uploads.glob("f" + "?" * 11) if path.stat().st_mtime < cutoff]

    def in_use(tx: Transaction) -> set[str]:
        attached = select(Message.files).where(cast(Message.files, Text) != "[]")
        return {file["id"] for files in tx.all(attached) for file in files}

    if old := await asyncio.to_thread(list_old):
        used = await ctx.db.read(in_use)
        for path in old:
            if path.name not in used:
                await asyncio.to_thread(path.unlink, missing_ok=True)
