"""Runs the probes of watches as they come due, so that one that hangs holds up no other."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from core.errors import Refused
from core.model import agents, worktrees
from core.model.context import Context
from core.model.conversation import Conversation
from core.ports.probe import LOOK_TIMEOUT, Probe, Reading, Verdict
from core.runtime.timers import give_way, sleep_until
from core.waits.watch import Watch
from core.workers import Workers
from storage.errors import StorageError
from storage.gathering import Gathered
from storage.queries.waits import probes_on
from storage.tables import Wait
from storage.transaction import Transaction

# Claiming a probe moves it this far ahead, so that one lost to a crash is simply due again.
_LEASE = LOOK_TIMEOUT + 10
# Only so many looks begin together, or a crowd of them would overrun the site that they watch.
# One that has not ended after a moment is waiting for somebody else, and lets the next begin.
_BEGIN_AT_ONCE, _MOMENT = 50, 0.05
# A look at a URL holds only a socket, and the others hold a thread or several processes.
_URLS_AT_ONCE, _OTHERS_AT_ONCE = 5000, 50
_URLS = "url"


@dataclass(frozen=True, slots=True)
class _Look:
    watch_id: str
    conversation_id: str
    probe: Probe
    memory: Mapping[str, Any]
    operator: bool
    workdir: Path


async def run_probes(ctx: Context, looks_since: dict[str, float]) -> None:
    due = probes_on(ctx.host if ctx.db.shared else None)

    def claim(tx: Transaction) -> list[str]:
        claimed = due.lock_due(tx, now := ctx.clock.now())
        for row, watch in claimed:
            Watch(Conversation(ctx, tx, row), watch).claim_probe(until=now + _LEASE)
        return [f"{_group_of(watch)} {watch.id}" for _, watch in claimed]

    await ctx.db.write(partial(_cut_leases_short, ctx))
    async with Workers("watch", ctx.clock, _Looker(ctx).look, looks_since) as workers:
        with ctx.db.signals.watching("probes") as changed:
            while True:
                changed.clear()
                if await sleep_until(ctx.clock, await ctx.db.read(due.soonest), changed):
                    keys = await ctx.db.write(claim)
                    for key in keys:
                        workers.wake(key)
                    if not keys:
                        await give_way(ctx.clock, changed)


def _group_of(watch: Wait) -> str:
    """Each kind of probe on each machine has a limit of its own."""
    kind, remote = str(watch.probe["kind"]), watch.probe.get("remote")
    return f"{kind} on {remote}" if remote else kind


def _cut_leases_short(ctx: Context, tx: Transaction) -> None:
    """After a restart, a look that was under way need not sit out its lease."""
    now = ctx.clock.now()
    while leased := tx.waits.lock_leased(now, now + _LEASE):
        for _, watch in leased:
            watch.probe_at = now


class _Looker:
    """Looks that happen together share one read before, and one write after."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._prepare = Gathered(self._prepare_all)
        self._record = Gathered(self._record_all)
        self._beginning = asyncio.Semaphore(_BEGIN_AT_ONCE)
        self._slots = defaultdict(
            lambda: asyncio.Semaphore(_OTHERS_AT_ONCE), {_URLS: asyncio.Semaphore(_URLS_AT_ONCE)}
        )

    async def look(self, key: str) -> None:
        """`key` is the watch's group, and then its id."""
        group, _, watch_id = key.rpartition(" ")
        async with self._slots[group], asyncio.TaskGroup() as until_done, self._beginning:
            looking = until_done.create_task(self._look(watch_id))
            await asyncio.wait([looking], timeout=_MOMENT)

    async def _look(self, watch_id: str) -> None:
        ctx = self._ctx
        if (look := await self._prepare(watch_id)) is None:  # it was stopped while it waited
            return
        try:
            await worktrees.prepare(ctx, look.conversation_id, look.workdir)
        except Refused as why:  # a look in a missing folder would find every file gone
            reading = Reading(Verdict.BROKEN, str(why), look.memory)
        else:
            reading = await ctx.prober.look(
                look.probe, look.memory, operator=look.operator, workdir=look.workdir
            )
        try:
            await self._record((look, reading))
        except StorageError:
            raise
        except Exception:  # the fault may lie with another watch of the same write
            await self._record_all([(look, reading)])

    async def _prepare_all(self, watch_ids: Sequence[str]) -> list[_Look | None]:
        looks = await self._ctx.db.read(partial(_looks_of, self._ctx, watch_ids))
        return [looks.get(watch_id) for watch_id in watch_ids]

    async def _record_all(self, readings: Sequence[tuple[_Look, Reading]]) -> list[None]:
        await self._ctx.db.write(partial(_take_readings, self._ctx, readings))
        return [None] * len(readings)


def _looks_of(ctx: Context, watch_ids: Sequence[str], tx: Transaction) -> dict[str, _Look]:
    found = tx.waits.still_probed(watch_ids)
    tx.people.prefetch({watch.requester_id for _, watch in found})
    tx.participants.prefetch({row.id for row, _ in found})
    return {
        watch.id: _Look(
            watch.id,
            row.id,
            Probe(**watch.probe),
            watch.probe_memory,
            operator=watch.operator and ctx.access.role(tx, watch.requester_id) == "operator",
            workdir=agents.agent(Conversation(ctx, tx, row), watch.agent_id).workdir,
        )
        for row, watch in found
    }


def _take_readings(
    ctx: Context, readings: Sequence[tuple[_Look, Reading]], tx: Transaction
) -> None:
    tx.lock_all({look.conversation_id for look, _ in readings})
    by_id = {look.watch_id: reading for look, reading in readings}
    for row, watch in tx.waits.still_probed(list(by_id)):
        Watch(Conversation(ctx, tx, row), watch).take_reading(by_id[watch.id])
