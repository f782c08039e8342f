"""Sleeps until a check-in or a schedule is due, and fires it."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Mapped
from sqlmodel import col, func, select

from core.clock import Clock
from core.context import Context
from core.room import Room
from core.schedules import timetable
from core.waits import check_ins, watches
from storage.tables import CheckIn, Conversation, Schedule
from storage.transaction import Transaction, fixed

TimerT = TypeVar("TimerT", CheckIn, Schedule)

_BATCH = 200
_GLANCE = 1.0  # sleeping follows the steady clock, which stands still while a laptop's lid is shut
_GIVE_WAY = 0.05


async def run_timers(ctx: Context, caught_up: asyncio.Event, glance: Callable[[], None]) -> None:
    await caught_up.wait()
    with ctx.db.signals.watching("timers") as changed:
        while True:
            changed.clear()
            due = await sleep_until(ctx.clock, await ctx.db.read(_soonest), changed, glance)
            if due and not await ctx.db.write(partial(fire_due, ctx)):
                await give_way(ctx.clock, changed)


async def sleep_until(
    clock: Clock,
    moment: float | None,
    changed: asyncio.Event,
    glance: Callable[[], None] = lambda: None,
) -> bool:
    """True once `moment` has come, False if `changed` was set first."""
    if moment is None:
        await changed.wait()
        return False
    while (left := moment - clock.now()) > 0:
        if await clock.wait(changed, min(left, _GLANCE)):
            return False
        glance()
    return True


async def give_way(clock: Clock, changed: asyncio.Event) -> None:
    """What is due is in the hands of another node, which may be there for something else."""
    await clock.wait(changed, _GIVE_WAY)


def fire_due(ctx: Context, tx: Transaction) -> bool:
    now = ctx.clock.now()
    waits = lock_due(tx, CheckIn, col(CheckIn.due_at), _armed_by(CheckIn, now))
    for conversation, wait in waits:
        ctx.metrics.timer_fired(tx, ctx.clock, "check_in", max(wait.due_at, wait.armed_at))
        room = Room(ctx, tx, conversation)
        if wait.probe_at is not None:
            watches.expire(room, wait)
        else:
            check_ins.wake(room, wait, "check_in", "came due", due_at=wait.due_at)
    schedules = lock_due(tx, Schedule, col(Schedule.due_at), _armed_by(Schedule, now))
    for conversation, schedule in schedules:
        ctx.metrics.timer_fired(tx, ctx.clock, "schedule", schedule.due_at)
        timetable.fire(Room(ctx, tx, conversation), schedule)
    return bool(waits or schedules)


def lock_due(
    tx: Transaction, table: type[TimerT], moment: Mapped[Any], due: ColumnElement[bool]
) -> list[tuple[Conversation, TimerT]]:
    """The soonest of the due rows whose conversations no other node holds, read under the lock."""
    held = tx.lock_free(select(Conversation).join(table).where(due).order_by(moment).limit(_BATCH))
    if not held:
        return []
    # An expression, so that the planner uses the index of due times and not that of conversations.
    ours = select(table).where(due, col(table.conversation_id).concat("").in_(held))
    return [(held[row.conversation_id], row) for row in tx.all(ours.order_by(moment).limit(_BATCH))]


def _armed_by(table: type[TimerT], now: float) -> ColumnElement[bool]:
    return (col(table.status) == fixed("armed")) & (col(table.due_at) <= now)


def _soonest(tx: Transaction) -> float | None:
    moments = (
        tx.first(select(func.min(table.due_at)).where(col(table.status) == fixed("armed")))
        for table in (CheckIn, Schedule)
    )
    return min((moment for moment in moments if moment is not None), default=None)
