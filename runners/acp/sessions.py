"""Opening and resuming an agent's sessions.

A stored session is three words: a digest of its command and folder, a digest of the instructions
that it was last given, and the agent's id for it.
"""

import asyncio
from dataclasses import dataclass

import acp
from acp import schema

from core.ports.runner import Agent, RunnerError
from runners.acp.connection import TIME_TO_START, Link
from runners.failures import one_line
from runners.native.base import SessionLost, digest

_Opened = schema.NewSessionResponse | schema.LoadSessionResponse | schema.ResumeSessionResponse


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    stored: str | None  # None if the agent could not resume it
    is_instructed: bool  # if not, the instructions go with the prompt
    model: str


def resumable(agent: Agent, stored: str | None) -> str | None:
    """The stored session, unless it belongs to another program or folder."""
    return stored if stored and stored.startswith(_owner(agent)) else None


async def open_session(
    link: Link, agent: Agent, instructions: str, tools: schema.McpServerStdio, stored: str | None
) -> Session:
    text = schema.TextContentBlock(text=instructions)
    has_system = bool(link.sessions.system_prompt and instructions)
    system = schema.SystemPrompt(mode="append", content=[text]) if has_system else None
    cwd, had = str(agent.workdir.resolve()), None
    opened: _Opened
    try:
        async with asyncio.timeout(TIME_TO_START):
            if stored:
                _, had, session_id = stored.split(" ", 2)
                opened = await _resume(link, session_id, cwd, tools, system)
            else:
                opened = await link.rpc.new_session(cwd, mcp_servers=[tools], system_prompt=system)
                session_id = opened.session_id
            model = await _choose_model(link, agent, session_id, opened)
    except TimeoutError:
        why = f"{agent.id} did not open a session within {TIME_TO_START} s."
        raise (SessionLost(why) if stored else RunnerError(why, retryable=True)) from None
    has = digest(instructions)
    stored = f"{_owner(agent)} {has} {session_id}" if link.resumes else None
    return Session(session_id, stored, has_system or had == has, model)


async def _resume(
    link: Link,
    session_id: str,
    cwd: str,
    tools: schema.McpServerStdio,
    system: schema.SystemPrompt | None,
) -> _Opened:
    """Loading replays the whole history, so it is the second choice."""
    resume = link.rpc.resume_session if link.sessions.resume else link.rpc.load_session
    try:
        return await resume(
            session_id=session_id, cwd=cwd, mcp_servers=[tools], system_prompt=system
        )
    except acp.RequestError as error:
        raise SessionLost(error) from error


async def _choose_model(link: Link, agent: Agent, session_id: str, opened: _Opened) -> str:
    option = next((o for o in opened.config_options or () if o.category == "model"), None)
    if agent.model is None:
        return str(option.current_value) if option else ""
    if option is None:
        why = f"{agent.id} offers no choice of model. Take `model` out of its entry in agents.toml."
        raise RunnerError(why, retryable=False)
    try:
        if option.current_value != agent.model:
            await link.rpc.set_config_option(option.id, session_id, agent.model)
    except acp.RequestError as error:
        why = f"{agent.id} cannot use the model {agent.model!r}: {one_line(error)}."
        raise RunnerError(f"{why} Correct `model` in agents.toml.", retryable=False) from error
    return agent.model


def _owner(agent: Agent) -> str:
    assert agent.program
    return digest([agent.program.command, str(agent.workdir)])
