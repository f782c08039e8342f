"""Sleeps until a check-in or a schedule is due, and fires it."""

import asyncio
from functools import partial
from typing import TypeVar

from sqlmodel import col, func, select

from core.clock import Clock
from core.context import Context
from core.room import Room
from core.schedules import timetable
from core.waits import check_ins, watches
from storage.tables import CheckIn, Schedule
from storage.transaction import Transaction, fixed

TimerT = TypeVar("TimerT", CheckIn, Schedule)

_BATCH = 200
_GLANCE = 1.0  # sleeping follows the steady clock, which stands still while a laptop's lid is shut


async def run_timers(ctx: Context, caught_up: asyncio.Event) -> None:
    await caught_up.wait()
    with ctx.db.signals.watching("timers") as changed:
        while True:
            changed.clear()
            if await sleep_until(ctx.clock, await ctx.db.read(_soonest), changed):
                await ctx.db.write(partial(fire_due, ctx))


async def sleep_until(clock: Clock, moment: float | None, changed: asyncio.Event) -> bool:
    """True once `moment` has come, False if `changed` was set first."""
    if moment is None:
        await changed.wait()
        return False
    while (left := moment - clock.now()) > 0:
        if await clock.wait(changed, min(left, _GLANCE)):
            return False
    return True


def fire_due(ctx: Context, tx: Transaction) -> None:
    now = ctx.clock.now()
    due: list[CheckIn | Schedule] = [*_due(tx, CheckIn, now), *_due(tx, Schedule, now)]
    for row in due:
        conversation = tx.lock(row.conversation_id, wait=False)
        if conversation is None:
            continue  # another node has it, and this timer is still due when that one is done
        room = Room(ctx, tx, conversation)
        if isinstance(row, Schedule):
            timetable.fire(room, row)
        elif row.probe_at is not None:
            watches.expire(room, row)
        else:
            check_ins.wake(room, row, "check_in", "came due", due_at=row.due_at)


def _due(tx: Transaction, table: type[TimerT], now: float) -> list[TimerT]:
    due = select(table).where(col(table.status) == fixed("armed"), col(table.due_at) <= now)
    return list(
        tx.all(due.order_by(col(table.due_at)).limit(_BATCH).with_for_update(skip_locked=True))
    )


def _soonest(tx: Transaction) -> float | None:
    moments = (
        tx.first(select(func.min(table.due_at)).where(col(table.status) == fixed("armed")))
        for table in (CheckIn, Schedule)
    )
    return min((moment for moment in moments if moment is not None), default=None)
