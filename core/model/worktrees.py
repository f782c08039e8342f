"""A git worktree for each conversation, for the agents that have `worktree = true`."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.errors import Refused
from core.model.context import Context
from core.ports.folders import WORKTREES, Worktree
from core.ports.runner import Agent
from storage.transaction import Transaction


def placed(agent: Agent, conversation_id: str) -> Agent:
    """The agent with the folder that it has in this conversation, which may not be made yet."""
    if agent.repository is None:
        return agent
    top = Worktree(agent.repository, conversation_id).path
    return replace(agent, workdir=top / agent.workdir.relative_to(agent.repository))


async def prepare(ctx: Context, conversation_id: str, workdir: Path) -> None:
    """Call this before anything runs in a folder, in case it is in a worktree. Raises `Refused`."""
    for repository in {agent.repository for agent in ctx.agents.values() if agent.repository}:
        worktree = Worktree(repository, conversation_id)
        if workdir.is_relative_to(worktree.path):
            try:
                is_new = await ctx.folders.make_worktree(worktree, workdir)
            except Refused as why:
                raise Refused(f"This conversation's worktree cannot be made: {why}.") from None
            if is_new:
                await ctx.db.write(partial(Transaction.remember, key=_key(ctx, worktree), value=""))


def made(ctx: Context, tx: Transaction) -> list[Worktree]:
    """The worktrees that this installation made. It may remove no others."""
    found = map(json.loads, tx.recall_all(_prefix(ctx)))
    return [Worktree(Path(repository), conversation_id) for repository, conversation_id in found]


def forget(ctx: Context, worktree: Worktree, tx: Transaction) -> None:
    tx.forget(_key(ctx, worktree))


def in_repository(workdir: str, conversation_id: str) -> str:
    """The same folder in the repository itself."""
    return workdir.replace(f"/{WORKTREES}/{conversation_id}", "")


def _prefix(ctx: Context) -> str:
    return f"worktree:{json.dumps(ctx.host)}:"


def _key(ctx: Context, worktree: Worktree) -> str:
    return _prefix(ctx) + json.dumps([str(worktree.repository), worktree.conversation_id])
