"""Removing the records that only matter for a while. What was said in a conversation stays."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from core.model.context import Context
from core.ports.remotes import OutOfReach
from core.runtime import worktrees
from storage.tables import Job
from storage.transaction import Transaction

_HOUR, _DAY = 3600.0, 86400.0
_FIRST_AFTER = _HOUR
_EVERY = 6 * _HOUR
_BATCH = 500

_DELTAS_LAST = _HOUR
_UNUSED_UPLOADS_LAST = _DAY
_HANDLED_EVENTS_LAST = 7 * _DAY  # for as long as Pub/Sub delivers an event again by default


async def run_retention(ctx: Context) -> None:
    await ctx.clock.sleep(_FIRST_AFTER)
    while True:
        await tidy(ctx)
        await ctx.clock.sleep(_EVERY)


async def tidy(ctx: Context) -> None:
    now = ctx.clock.now()
    cutoff = now - ctx.rules.retention_days * _DAY
    deltas_cutoff, handled_cutoff = now - _DELTAS_LAST, min(cutoff, now - _HANDLED_EVENTS_LAST)
    await _prune(
        ctx,
        lambda after, tx: tx.events.expired(cutoff, deltas_cutoff, after),
        lambda keys, tx: tx.events.delete(keys),
    )
    await _prune(
        ctx,
        lambda after, tx: tx.handled_events.expired(handled_cutoff, after),
        lambda keys, tx: tx.handled_events.delete(keys),
    )
    await _prune(
        ctx,
        lambda after, tx: tx.transitions.expired(cutoff, after),
        lambda keys, tx: tx.transitions.delete(keys),
    )
    await _prune(
        ctx,
        lambda after, tx: tx.audit.expired(now - ctx.rules.audit_days * _DAY, after),
        lambda keys, tx: tx.audit.delete(keys),
    )
    await _discard_logs(ctx, cutoff)
    await _remove_unused_uploads(ctx, now - _UNUSED_UPLOADS_LAST)
    await worktrees.remove_unused(ctx)


async def _prune(
    ctx: Context,
    expired: Callable[[Any, Transaction], Sequence[Any]],
    delete: Callable[[Sequence[Any], Transaction], None],
) -> None:
    """Readers do the searching, so that the writer is held up only for one batch at a time."""
    after = None
    while keys := await ctx.db.read(partial(expired, after)):
        await ctx.db.write(partial(delete, keys))
        after = keys[-1]


async def _discard_logs(ctx: Context, cutoff: float) -> None:
    mark = f"logs_discarded:{ctx.host}"

    def next_batch(tx: Transaction) -> Sequence[Job]:
        return tx.jobs.ended_between(ctx.host, float(tx.recall(mark) or 0), cutoff, _BATCH)

    while jobs := await ctx.db.read(next_batch):
        for job in jobs:
            if not (job.left_running or await ctx.db.read(partial(_is_followed, job))):
                with suppress(OutOfReach):  # the copy here is gone all the same
                    machine = ctx.remotes.get(job.remote or "") or ctx.jobs
                    await machine.discard(job.leftovers_of or job.id)
        await ctx.db.write(partial(Transaction.remember, key=mark, value=str(jobs[-1].ended_at)))


def _is_followed(job: Job, tx: Transaction) -> bool:
    """Whether another job follows what this one left running. Stopping that needs its folder."""
    return any(other.leftovers_of == job.id for other in tx.jobs.running_in(job.conversation_id))


async def _remove_unused_uploads(ctx: Context, cutoff: float) -> None:
    def list_old() -> list[Path]:
        return [path for path in ctx.uploads.glob("f" + "?" * 11) if path.stat().st_mtime < cutoff]

    old_files = await asyncio.to_thread(list_old)
    old_rows = await ctx.db.read(lambda tx: tx.uploads.ids(before=cutoff))
    if not (old_files or old_rows):
        return
    used = await ctx.db.read(lambda tx: tx.messages.attached_file_ids())
    if unused := set(old_rows) - used:
        await ctx.db.write(lambda tx: tx.uploads.delete(unused))
    for path in old_files:
        if path.name not in used:
            await asyncio.to_thread(path.unlink, missing_ok=True)
