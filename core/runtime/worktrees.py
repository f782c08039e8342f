"""Removing the worktrees that nobody needs any more. One with changes always stays."""

import logging
from functools import partial

from core.errors import Refused
from core.model import worktrees
from core.model.context import Context
from core.ports.folders import Worktree
from storage.tables import ConversationRow
from storage.transaction import Transaction

log = logging.getLogger(__name__)

IDLE_FOR = 7 * 86400

_JOBS_SEARCHED = 100


async def remove_unused(ctx: Context) -> None:
    for worktree in await ctx.db.read(partial(worktrees.made, ctx)):
        if await ctx.db.read(partial(_is_unused, ctx, worktree)):
            try:
                if await ctx.folders.remove_worktree(worktree, partial(_release, ctx, worktree)):
                    await ctx.db.write(partial(worktrees.forget, ctx, worktree))
            except Refused as why:
                log.warning("The worktree %s stays: %s.", worktree.path, why)


async def _release(ctx: Context, worktree: Worktree) -> bool:
    if is_unused := await ctx.db.read(partial(_is_unused, ctx, worktree)):
        await ctx.mcp.close(within=worktree.path)
    return is_unused


def _is_unused(ctx: Context, worktree: Worktree, tx: Transaction) -> bool:
    ours = worktree.conversation_id
    row = tx.get(ConversationRow, ours)
    is_over = row is None or row.archived or row.gone or row.updated_at < ctx.clock.now() - IDLE_FOR
    return bool(is_over) and not (
        tx.waits.open_in(ours)
        or tx.turns.running_in(ours)
        or tx.turns.queued_in(ours)
        or any(
            j.ended_at is None or j.left_running for j in tx.jobs.latest_in(ours, _JOBS_SEARCHED)
        )
    )
