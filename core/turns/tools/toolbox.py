"""Every tool, and handing them to a runner."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cache, partial
from typing import Any

from pydantic import ValidationError

from core.errors import Refused
from core.model import agents
from core.model.conversation import Conversation
from core.ports.runner import Agent, Tool, ToolResult
from core.turns import folder
from core.turns.live import LiveTurn
from core.turns.tools import (
    callbacks,
    check_ins,
    commands,
    costs,
    files,
    jobs,
    mcp_schemas,
    mcp_tools,
    pings,
    questions,
    schedules,
    schemas,
)
from core.turns.tools.calls import Call, ToolSpec
from storage.tables import Turn

TOOLS: Mapping[str, ToolSpec[Any]] = {
    spec.name: spec
    for module in (check_ins, callbacks, commands, jobs, schedules, pings, questions, files, costs)
    for spec in module.TOOLS
}
_REPLY_NOW = "Do not call it again. Write your reply now."

_Use = Callable[[Call], Awaitable[str | ToolResult]]


def tools_for(live: LiveTurn, agent: Agent) -> list[Tool]:
    return [
        Tool(
            name=spec.name,
            description=_description(spec.name),
            schema=schemas.with_hosts(_schema(spec.name), live.ctx.remotes),
            call=partial(_call, live, agent, spec.name, _use_own),
            is_of_use=partial(spec.is_of_use, live) if spec.is_of_use else None,
        )
        for spec in TOOLS.values()
        if agent.has(spec.name)
    ]


def server_tools_for(live: LiveTurn, agent: Agent, offer: mcp_tools.Offer) -> list[Tool]:
    return [
        Tool(
            name=name,
            description=found.description,
            schema=mcp_schemas.portable(found.tool.schema),
            call=partial(_call, live, agent, name, partial(mcp_tools.use, found)),
        )
        for name, found in offer.tools.items()
    ]


async def finish_interrupted(live: LiveTurn) -> None:
    """Go on with the calls that were waiting for a person when the service went down."""

    def interrupted(here: Conversation, turn: Turn) -> tuple[Agent, list[dict[str, Any]]]:
        calls = [asked.call for asked in here.tx.asks.of_turn(turn.id) if asked.call]
        distinct = [call for n, call in enumerate(calls) if call not in calls[:n]]
        return agents.agent(here, turn.agent_id), distinct

    agent, calls = await live.write(interrupted)
    await folder.prepare(live.ctx, live.turn.conversation_id, agent)
    for call in calls:
        use: _Use = _use_own if call["tool"] in TOOLS else mcp_tools.use_by_name
        await _call(live, agent, call["tool"], use, call["arguments"])


@cache
def _description(tool: str) -> str:
    return schemas.description_of(TOOLS[tool].arguments)


@cache
def _schema(tool: str) -> dict[str, Any]:
    return schemas.without_nulls(schemas.schema_of(TOOLS[tool].arguments))


async def _use_own(call: Call) -> str | ToolResult:
    spec = TOOLS[call.tool]
    return await spec.act(call, spec.arguments.model_validate(call.arguments))


async def _call(
    live: LiveTurn, agent: Agent, name: str, use: _Use, arguments: Mapping[str, Any]
) -> ToolResult:
    call = Call(live, agent, name, arguments)
    if (earlier := live.repeats.earlier_result(name, arguments)) is not None:
        return ToolResult(
            f"You have just made this very call, and it gave: {earlier}\n{_REPLY_NOW}"
        )
    try:
        result = await use(call)
        return result if isinstance(result, ToolResult) else ToolResult(result)
    except ValidationError as error:
        why = f"Error: {Refused.because(error)}. Correct that, and call it once more."
    except Refused as error:
        why = f"Error: {error}"
    return ToolResult(await call.commit(lambda here, turn: why, failed=True), failed=True)
