"""Calling Checkback's tools for a model, which may ask for anything."""

import logging
from collections.abc import Sequence

from core.ports.runner import Tool, ToolResult, TurnOver

log = logging.getLogger(__name__)

NO_OUTPUT = "(no output)"  # some vendors refuse an empty result


async def call_tool(tools: Sequence[Tool], name: str, arguments: object) -> ToolResult:
    """Whatever goes wrong is a failed result, so that the model can put it right or say so."""
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None:
        offered = ", ".join(tool.name for tool in tools) or "none"
        return ToolResult(f"There is no tool named {name!r}. Your tools: {offered}.", failed=True)
    if not isinstance(arguments, dict):
        return ToolResult(f"The arguments of {name} must be one JSON object.", failed=True)
    try:
        return await tool.call(arguments)
    except TurnOver:  # the runner is about to be cancelled
        return ToolResult("The turn has been stopped.", failed=True)
    except Exception as error:
        log.exception("The tool %s failed", name)
        return ToolResult(f"{name} failed inside Checkback ({type(error).__name__}).", failed=True)
