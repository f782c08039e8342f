"""Opening a session with an agent, to see what it can do. Its model is asked nothing."""

import asyncio
from contextlib import suppress

from core.ports.runner import Agent
from runners.acp.connection import connected
from runners.acp.launch import Launch
from runners.acp.sessions import open_session
from runners.acp.tool_server import Answer, ToolServer

_TIME_TO_LIST = 3.0


async def describe(agent: Agent, launch: Launch) -> str:
    async def call(*_: object) -> Answer:
        return Answer(["This is only a test."], (), failed=True)

    server = ToolServer((), call)
    async with server.listening() as tools, connected(agent, launch, _IgnoringClient()) as link:
        await open_session(link, agent, "", tools, None)
        with suppress(TimeoutError):
            await asyncio.wait_for(server.listed.wait(), _TIME_TO_LIST)
    who = f"{link.info.title or link.info.name} {link.info.version}" if link.info else "its program"
    facts = [
        f"{who} speaks ACP",
        "it loads Checkback's tools"
        if server.listed.is_set()
        else "it has not asked for Checkback's tools, and needs them to set a check-in",
        "it resumes its sessions" if link.resumes else "it gets the history anew in each turn",
        "it works for operators only"
        if agent.operators_only
        else "it works for everyone who is let in, and decides for itself what it asks about",
    ]
    return "; ".join(facts)


class _IgnoringClient:
    async def session_update(self, **_: object) -> None:
        """Nothing that a new session announces matters here."""
