"""Runs the probes of watches as they come due."""

import asyncio
import logging
from functools import partial

from core.errors import NotFound, Refused
from core.model import agents, worktrees
from core.model.context import Context
from core.model.conversation import Conversation, write_in
from core.ports.probe import LOOK_TIMEOUT, Probe, Reading
from core.ports.runner import Agent
from core.runtime.timers import give_way, sleep_until
from core.waits.watch import Watch
from core.workers import Workers
from storage.queries.waits import PROBES
from storage.tables import ConversationRow, Wait
from storage.transaction import Transaction

log = logging.getLogger(__name__)

_AT_ONCE = 50
# Claiming a probe moves it this far ahead, so that one lost to a crash is simply due again.
_LEASE = LOOK_TIMEOUT + 10


async def run_probes(ctx: Context) -> None:
    slots = asyncio.Semaphore(_AT_ONCE)

    async def look(watch_id: str) -> None:
        async with slots:
            await _look(ctx, watch_id)

    await ctx.db.write(partial(_cut_leases_short, ctx))
    async with Workers("watch", ctx.clock, look) as workers:
        with ctx.db.signals.watching("probes") as changed:
            while True:
                changed.clear()
                if await sleep_until(ctx.clock, await ctx.db.read(PROBES.soonest), changed):
                    claimed = await ctx.db.write(partial(_claim, ctx))
                    for watch_id in claimed:
                        workers.wake(watch_id)
                    if not claimed:
                        await give_way(ctx.clock, changed)


def _cut_leases_short(ctx: Context, tx: Transaction) -> None:
    """After a restart, a watch that looks more often than a lease lasts need not sit one out."""
    now = ctx.clock.now()
    for _, watch in tx.waits.lock_leased(now, now + _LEASE):
        watch.probe_at = now


def _claim(ctx: Context, tx: Transaction) -> list[str]:
    now = ctx.clock.now()
    claimed = [watch for _, watch in PROBES.lock_due(tx, now)]
    for watch in claimed:
        watch.probe_at = now + _LEASE
    return [watch.id for watch in claimed]


async def _look(ctx: Context, watch_id: str) -> None:
    watch = await ctx.db.read(lambda tx: tx.get(Wait, watch_id))
    if watch is None or watch.probe_at is None:
        return
    role = await ctx.db.read(lambda tx: ctx.access.role(tx, watch.requester_id))
    agent = await ctx.db.read(partial(_agent_of, ctx, watch))
    try:
        await worktrees.prepare(ctx, watch.conversation_id, agent.workdir)
    except Refused as why:  # a look in a missing folder would find every file gone
        log.warning("Watch %s cannot look. %s", watch.id, why)
        return
    reading = await ctx.prober.look(
        Probe(**watch.probe),
        watch.probe_memory,
        operator=watch.operator and role == "operator",
        workdir=agent.workdir,
    )
    await write_in(ctx, watch.conversation_id, partial(_record, watch_id, reading))


def _agent_of(ctx: Context, watch: Wait, tx: Transaction) -> Agent:
    if (row := tx.get(ConversationRow, watch.conversation_id)) is None:
        raise NotFound(f"There is no conversation {watch.conversation_id}.")
    return agents.agent(Conversation(ctx, tx, row), watch.agent_id)


def _record(watch_id: str, reading: Reading, here: Conversation) -> None:
    watch = here.find(Wait, watch_id)
    if watch and watch.probe_at is not None:
        Watch(here, watch).take_reading(reading)
