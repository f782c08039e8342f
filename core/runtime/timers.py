"""Sleeps until a wait, a schedule or a ping is due, and fires it."""

import asyncio
import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from core.actions import late_pings, members
from core.clock import Clock
from core.model.context import Context
from core.model.conversation import Conversation
from core.schedules import firing, lifecycle
from core.waits.kind import kind_of
from storage.queries import pending_pings, schedules, waits
from storage.queries.base import Soonest, Timers
from storage.tables import ConversationRow, Wait
from storage.transaction import Transaction

# Sleeping follows the steady clock, which stands still while a laptop's lid is shut.
_LONGEST_SLEEP = 1.0
_WAIT_FOR_OTHER_NODE = 0.05
Moments = Mapping[Timers[Any], float]
SOONEST = Soonest(waits.ARMED, waits.RETRIES, schedules.ARMED, pending_pings.DUE)


async def run_timers(ctx: Context, caught_up: asyncio.Event, on_tick: Callable[[], None]) -> None:
    with ctx.db.signals.watching("timers") as changed:
        changed.set()
        moments: Moments = {}
        while True:
            await caught_up.wait()
            if changed.is_set():
                changed.clear()
                moments = await ctx.db.read(SOONEST.read)
            moment = min(moments.values(), default=None)
            if await sleep_until(ctx.clock, moment, changed, on_tick) and caught_up.is_set():
                fired, moments = await ctx.db.write(partial(_fire_and_look_ahead, ctx, moments))
                if not fired and min(moments.values(), default=math.inf) <= ctx.clock.now():
                    await give_way(ctx.clock, changed)


async def sleep_until(
    clock: Clock,
    moment: float | None,
    changed: asyncio.Event,
    on_tick: Callable[[], None] = lambda: None,
) -> bool:
    """True once `moment` has come, False if `changed` was set first."""
    if moment is None:
        await changed.wait()
        return False
    while (left := moment - clock.now()) > 0:
        if await clock.wait(changed, min(left, _LONGEST_SLEEP)):
            return False
        on_tick()
    return True


async def give_way(clock: Clock, changed: asyncio.Event) -> None:
    """Wait a moment, because another node has locked what is due and may not fire it itself."""
    await clock.wait(changed, _WAIT_FOR_OTHER_NODE)


def _fire_and_look_ahead(ctx: Context, moments: Moments, tx: Transaction) -> tuple[int, Moments]:
    fired = fire_due(ctx, moments, tx)
    tx.flush()
    return fired, SOONEST.read(tx)


def fire_due(ctx: Context, moments: Moments, tx: Transaction) -> int:
    """Fire what is due, and return how many were fired.

    It looks only at the timers that `moments` shows as due. Anything that was armed after `moments`
    was read has sent a signal, which brings another round.
    """
    now, fired = ctx.clock.now(), 0
    due = [timers for timers, moment in moments.items() if moment <= now]
    for timers in (waits.ARMED, waits.RETRIES):
        if timers in due:
            fired += _fire_waits(ctx, tx, timers.lock_due(tx, now))
    if schedules.ARMED in due:
        fired += _fire_schedules(ctx, tx)
    if pending_pings.DUE in due:
        fired += late_pings.send_due(ctx, tx)
    return fired


def _fire_waits(ctx: Context, tx: Transaction, due: list[tuple[ConversationRow, Wait]]) -> int:
    for row, wait in due:
        here = Conversation(ctx, tx, row)
        kind = kind_of(here, wait)
        # Where a turn follows, claiming it checks for a removed person.
        if not kind.wakes_agent and here.was_removed(wait.requester_id):
            members.end_work(here, wait.requester_id)
        else:
            ctx.metrics.timer_fired(tx, ctx.clock, "check_in", max(wait.due_at, wait.armed_at))
            kind.come_due()
    return len(due)


def _fire_schedules(ctx: Context, tx: Transaction) -> int:
    due = schedules.ARMED.lock_due(tx, ctx.clock.now())
    # With all that reminders need read first, their rows are written in a few statements.
    tx.people.prefetch({schedule.requester_id for _, schedule in due})
    tx.participants.prefetch({row.id for row, _ in due})
    for row, schedule in due:
        here = Conversation(ctx, tx, row)
        if here.was_removed(schedule.requester_id):
            members.end_work(here, schedule.requester_id)
        if lifecycle.is_open(schedule):
            ctx.metrics.timer_fired(tx, ctx.clock, "schedule", schedule.due_at)
            firing.fire(here, schedule)
    return len(due)
