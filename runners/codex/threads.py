"""Starting and resuming Codex's threads.

A thread keeps the instructions and tools that it began with. So a session is the thread's id and a
digest of each of those, and it is lost to a turn that needs others.
"""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from core.ports.runner import Run, Tool
from runners.codex.rollouts import history_in
from runners.codex.server import AppServer, Declined
from runners.native.base import SessionLost, digest

# Codex gives each call of a step a task, and those race for one lock. Its raw events would show the
# model's order, but a resumed thread has none.
_NOTE = (
    "A shell command that is still running when you reply is ended. Tools that you call at once "
    "run in no fixed order: where order matters, wait for one's result before you call the next."
)


async def open_thread(
    server: AppServer, run: Run, tools: Sequence[Tool], session: str | None
) -> tuple[str, str, str]:
    """The thread's id, the session that names it, and its model."""
    instructions = f"{run.instructions}\n\n{_NOTE}"
    offered = [
        {
            "type": "function",
            "name": t.name,
            "description": t.description,
            "inputSchema": dict(t.schema),
        }
        for t in tools
    ]
    digests = [digest(part) for part in (instructions, *offered)]
    folder = str(run.agent.workdir.resolve())
    settings = {
        "model": run.agent.model,
        "cwd": folder,
        "config": {"skills.config": await _skills_turned_off(server, folder)},
        "approvalPolicy": "untrusted",  # it asks about every command and edit
        "approvalsReviewer": "user",
        "sandbox": "danger-full-access",  # what an operator approves runs as it would in a job
    }
    if not session or run.original:
        kept = {"developerInstructions": instructions, "dynamicTools": offered}
        begun = await server.ask("thread/start", {**settings, **kept})
        if session:
            await _copy_history(server, Path(session), begun["thread"]["id"])
        return begun["thread"]["id"], " ".join([begun["thread"]["id"], *digests]), begun["model"]

    thread, *had = session.split()
    if not set(digests) <= set(had):
        raise SessionLost("the agent's instructions or tools have changed")
    try:
        resumed = await server.ask(
            "thread/resume", {**settings, "threadId": thread, "excludeTurns": True}
        )
    except Declined as error:
        raise SessionLost(error) from error
    return thread, session, resumed["model"]


async def _skills_turned_off(server: AppServer, folder: str) -> list[dict[str, object]]:
    """Even a skill that is not listed is sent to the model when a message says `$its-name`."""
    found = (await server.ask("skills/list", {"cwds": [folder]}))["data"]
    return [{"path": skill["path"], "enabled": False} for each in found for skill in each["skills"]]


async def _copy_history(server: AppServer, rollout: Path, thread: str) -> None:
    """Codex's own fork would need the person's settings, and would not take our tools."""
    try:
        items = await asyncio.to_thread(history_in, rollout)
        await server.ask("thread/inject_items", {"threadId": thread, "items": items})
    except (OSError, Declined) as error:
        raise SessionLost(error) from error
