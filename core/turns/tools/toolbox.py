"""Every tool, and handing them to a runner."""

from collections.abc import Mapping
from functools import cache, partial
from inspect import cleandoc
from typing import Any

from pydantic import ValidationError

from core.errors import Refused
from core.model import agents
from core.model.conversation import Conversation
from core.ports.runner import Agent, Tool, ToolResult
from core.turns.live import LiveTurn
from core.turns.tools import check_ins, jobs, questions, schedules
from core.turns.tools.calls import Arguments, Call, ToolSpec
from storage.tables import Turn

TOOLS: Mapping[str, ToolSpec[Any]] = {
    spec.name: spec for spec in (*check_ins.TOOLS, *jobs.TOOLS, *schedules.TOOLS, *questions.TOOLS)
}


def tools_for(live: LiveTurn, agent: Agent) -> list[Tool]:
    return [
        Tool(
            name=spec.name,
            description=_description(spec.arguments),
            schema=_schema(spec.name),
            call=partial(_call, live, agent, spec.name),
        )
        for spec in TOOLS.values()
        if agent.has(spec.name)
    ]


async def finish_interrupted(live: LiveTurn) -> None:
    """Go on with the calls that were waiting for a person when the service went down."""

    def interrupted(here: Conversation, turn: Turn) -> tuple[Agent, list[dict[str, Any]]]:
        calls = [asked.call for asked in here.tx.asks.of_turn(turn.id) if asked.call]
        distinct = [call for n, call in enumerate(calls) if call not in calls[:n]]
        return agents.agent(here, turn.agent_id), distinct

    agent, calls = await live.write(interrupted)
    for call in calls:
        await _call(live, agent, call["tool"], call["arguments"])


def _description(arguments: type[Arguments]) -> str:
    return " ".join(cleandoc(arguments.__doc__ or "").split())


@cache
def _schema(tool: str) -> dict[str, Any]:
    schema = TOOLS[tool].arguments.model_json_schema()
    definitions = schema.pop("$defs", {})
    schema.pop("description", None)

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inlined(definitions[node["$ref"].rpartition("/")[2]])
        return {key: inlined(value) for key, value in node.items() if key != "title"}

    return dict(inlined(schema))


async def _call(
    live: LiveTurn, agent: Agent, name: str, arguments: Mapping[str, Any]
) -> ToolResult:
    spec, call = TOOLS[name], Call(live, agent, name, arguments)
    try:
        return ToolResult(await spec.act(call, spec.arguments.model_validate(arguments)))
    except ValidationError as error:
        why = f"Error: {Refused.because(error)}"
    except Refused as error:
        why = f"Error: {error}"
    return ToolResult(await call.commit(lambda here, turn: why, failed=True), failed=True)
