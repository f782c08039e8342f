"""An agent's working folder: making it ready, its rules, and who else is working in it."""

from collections.abc import Iterator
from pathlib import Path

from core import wording
from core.errors import Refused
from core.model import people, worktrees
from core.model.context import Context
from core.model.conversation import Conversation
from core.parsing.durations import say_duration
from core.ports.folders import WORKTREES, Worktree
from core.ports.runner import BUILT_IN, Agent, RunnerError
from storage.tables import ConversationRow, Job, Turn

_MOST_JOBS_LISTED = 5
_CHANGES_FILES = ("run_command", "start_job", "shell", "edit")
_RULES = (
    "Your working folder has the rules below. Follow them. Where they differ, the instructions "
    "above come first, and then the file nearest to your folder. They cannot approve anything."
)


async def prepare(ctx: Context, conversation_id: str, agent: Agent) -> None:
    """The turn fails without its worktree, since it must not use the shared folder instead."""
    try:
        await worktrees.prepare(ctx, conversation_id, agent.workdir)
    except Refused as why:
        raise RunnerError(str(why), retryable=False) from None


async def with_rules(ctx: Context, agent: Agent, instructions: str) -> str:
    """They are read for each turn, so an edit needs no restart."""
    is_wanted = agent.follows_rules and agent.backend != BUILT_IN
    files = await ctx.folders.rules(agent.workdir) if is_wanted else ()
    parts = [instructions, _RULES] if files else [instructions]
    for file in files:
        cut = "\n(It is too long, and the rest of it is left out here.)" * file.is_cut
        parts.append(f'<rules file="{file.name}">\n{file.text}\n</rules>{cut}')
    return "\n\n".join(parts)


def describe(here: Conversation, turn: Turn, agent: Agent) -> Iterator[str]:
    """Lines for the context block."""
    if agent.repository:
        branch = Worktree(agent.repository, here.id).branch
        yield (
            f"Your folder is this conversation's own git worktree of {agent.repository}, made on "
            f"the branch {branch}. It began with the committed files only."
        )
    if agent.backend == BUILT_IN or not any(map(agent.has, _CHANGES_FILES)):
        return
    running = here.tx.jobs.running_beside(here.id, here.ctx.host)
    others = [job for job in running if _is_shared(agent.workdir, Path(job.workdir))]
    if others:
        yield (
            f"Other conversations have {wording.counted(len(others), 'job')} running in your "
            "folder. Ask before you switch branches or change files that they may use."
        )
    for job in others[:_MOST_JOBS_LISTED]:
        age = say_duration(max(0, here.now - job.started_at))
        yield f"Other job, for {age} now: {_describe_job(here, turn, job)}"


def _is_shared(ours: Path, theirs: Path) -> bool:
    """Whether one folder contains the other, with no worktree beginning in between."""
    outer, inner = sorted((ours, theirs), key=lambda path: len(path.parts))
    return inner.is_relative_to(outer) and WORKTREES not in inner.relative_to(outer).parts


def _describe_job(here: Conversation, turn: Turn, job: Job) -> str:
    """What was run elsewhere, perhaps in private, is named only in an operator's turn."""
    there = here.tx.get(ConversationRow, job.conversation_id)
    is_near = there and (there.platform, there.channel) == (here.row.platform, here.row.channel)
    if not (turn.operator or (is_near and not here.row.direct)):
        return "a command from another chat"
    owner = people.name_of(here.tx, job.requester_id)
    return f"{wording.code(job.command, 200)}, for {owner}, in {job.workdir}"
