"""Sleeps until a check-in or a schedule is due, and fires it."""

import asyncio
import math
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, bindparam
from sqlalchemy.orm import Mapped
from sqlmodel import col, func, select

from core.clock import Clock
from core.model.context import Context
from core.model.conversation import Room
from core.schedules import timetable
from core.schedules.timetable import HEAD_START
from core.waits import check_ins, watches
from storage.tables import CheckIn, Conversation, Schedule
from storage.transaction import Transaction, fixed, unless_held

TimerT = TypeVar("TimerT", CheckIn, Schedule)

_BATCH = 200
_GLANCE = 1.0  # sleeping follows the steady clock, which stands still while a laptop's lid is shut
_GIVE_WAY = 0.05


class Timers(Generic[TimerT]):
    """The rows of a table that are waiting for the moment in one of its columns."""

    def __init__(
        self, table: type[TimerT], moment: Mapped[Any], waiting: ColumnElement[bool]
    ) -> None:
        due = waiting & (moment <= bindparam("until"))
        self.soonest = select(func.min(moment)).where(waiting)
        self._conversations = unless_held(
            select(Conversation).join(table).where(due).order_by(moment).limit(_BATCH)
        )
        # An expression, so that the planner uses the index of times and not that of conversations.
        ours = col(table.conversation_id).concat("").in_(bindparam("held"))
        self._rows: Any = select(table).where(due, ours).order_by(moment).limit(_BATCH)

    def lock_due(self, tx: Transaction, until: float) -> list[tuple[Conversation, TimerT]]:
        """The soonest of those whose conversations no other node holds, read under the lock."""
        held = tx.take(self._conversations, until=until)
        rows = tx.all(self._rows, until=until, held=list(held)) if held else ()
        return [(held[row.conversation_id], row) for row in rows]


_CHECK_INS = Timers(CheckIn, col(CheckIn.due_at), col(CheckIn.status) == fixed("armed"))
_SCHEDULES = Timers(Schedule, col(Schedule.due_at), col(Schedule.status) == fixed("armed"))
_NEXT = select(
    _CHECK_INS.soonest.scalar_subquery(),
    _SCHEDULES.soonest.scalar_subquery(),
    _SCHEDULES.soonest.where(col(Schedule.due_at) > bindparam("seen")).scalar_subquery()
    - HEAD_START,
)


async def run_timers(ctx: Context, caught_up: asyncio.Event, glance: Callable[[], None]) -> None:
    await caught_up.wait()
    seen = 0.0  # schedules due by then have been offered their head start
    fruitless = None
    with ctx.db.signals.watching("timers") as changed:
        while True:
            changed.clear()
            moment = await ctx.db.read(partial(_next_moment, seen))
            if moment is not None and moment == fruitless:
                fruitless = None
                await give_way(ctx.clock, changed)
            elif await sleep_until(ctx.clock, moment, changed, glance):
                seen = math.nextafter(ctx.clock.now() + HEAD_START, math.inf)  # past any rounding
                fruitless = None if await ctx.db.write(partial(fire_due, ctx)) else moment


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
    waits = _CHECK_INS.lock_due(tx, now)
    for conversation, wait in waits:
        ctx.metrics.timer_fired(tx, ctx.clock, "check_in", max(wait.due_at, wait.armed_at))
        room = Room(ctx, tx, conversation)
        if wait.probe_at is not None:
            watches.expire(room, wait)
        else:
            check_ins.wake(room, wait, "check_in", "came due", due_at=wait.due_at)
    schedules = []
    for conversation, schedule in _SCHEDULES.lock_due(tx, now + HEAD_START):
        room = Room(ctx, tx, conversation)
        if timetable.may_fire(room, schedule):
            ctx.metrics.timer_fired(tx, ctx.clock, "schedule", schedule.due_at)
            schedules.append((room, schedule))
    if schedules:
        timetable.fire_all(tx, schedules)
    return bool(waits or schedules)


def _next_moment(seen: float, tx: Transaction) -> float | None:
    moments = tx.session.connection().execute(_NEXT, {"seen": seen}).one()
    return min((moment for moment in moments if moment is not None), default=None)
