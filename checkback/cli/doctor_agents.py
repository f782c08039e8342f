"""What `checkback doctor` says of an agent: whether its model answers and calls tools."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace

from bridges.platform import Finding
from checkback.agents_file import API
from checkback.cli import doctor_tools
from checkback.wiring import Configuration, model_runner
from core.model.agents import model_name
from core.ports.runner import (
    BUILT_IN,
    Agent,
    Occasion,
    Run,
    Runner,
    RunnerError,
    Tool,
    ToolResult,
    ToolStarted,
)
from runners.acp.runner import AcpRunner

_TIMEOUT = 60
_TRIAL_TOOL = "schedule_check_in"
_MODEL_FIX = "Do that, or choose another model in CHECKBACK_MODEL or agents.toml."


async def examine(config: Configuration, agent: Agent) -> Sequence[Finding]:
    return [*await _back_end(config, agent), *await doctor_tools.examine(config, agent)]


async def _back_end(config: Configuration, agent: Agent) -> Sequence[Finding]:
    if agent.backend == BUILT_IN:
        return [Finding("built in, and needs no model")]
    runner = model_runner(config, agent.backend)
    try:
        if isinstance(runner, AcpRunner):
            return [await _try_the_program(runner, agent)]
        if fault := await runner.check(agent):
            return [Finding(fault, _MODEL_FIX)]
        if agent.backend == API:
            return [await _try_the_model(runner, agent)]
    finally:
        await runner.close()
    return [Finding(f"{model_name(agent)} is set up; no request was made to it")]


async def _try_the_program(runner: AcpRunner, agent: Agent) -> Finding:
    try:
        return Finding(await runner.describe(agent))
    except RunnerError as error:
        return Finding(str(error), "Correct that. docs/acp.md says what the agent's entry takes.")


async def _try_the_model(runner: Runner, agent: Agent) -> Finding:
    """Only a request shows that a key is refused, or that a server drops tools in silence."""
    name = model_name(agent)
    try:
        async with asyncio.timeout(_TIMEOUT), aclosing(runner.run(_trial(agent))) as events:
            async for event in events:
                if isinstance(event, ToolStarted) and event.name == _TRIAL_TOOL:
                    return Finding(f"{name} answers, and calls tools")
    except RunnerError as error:
        return Finding(str(error), _MODEL_FIX)
    except TimeoutError:
        return Finding(f"{name} gave no answer within {_TIMEOUT} s", _MODEL_FIX)
    fix = (
        "Choose a model that can call tools. On a server of your own, turn tool calling on and "
        "use a chat template that has tools: see Local models in docs/agents.md."
    )
    return Finding(f"{name} answers, but did not call the tool that it was asked to call", fix)


def _trial(agent: Agent) -> Run:
    """The prompt does not name the tool, so only a model that was shown it can call it."""

    async def nothing_said() -> Sequence[str]:
        return ()

    async def refuse(_: str) -> str:
        return "This is only a test."

    async def call(_: object) -> ToolResult:
        return ToolResult("Set.")

    schema = {"type": "object", "properties": {"delay_seconds": {"type": "integer"}}}
    tools = [Tool(_TRIAL_TOOL, "Schedule a check-in after a delay.", schema, call)]
    prompt = "Use your tool to schedule a check-in in 60 seconds."
    agent, occasion = replace(agent, tools=frozenset()), Occasion("person", prompt, False)
    return Run(agent, "", (), prompt, occasion, tools, nothing_said, refuse)
