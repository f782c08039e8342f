"""The protocol's side of the MCP server."""

import base64
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from checkback.agents_file import load_hosts
from checkback.client import Client, NotRunning
from checkback.mcp_server.session import find_caller
from checkback.mcp_server.tools import TOOLS, Tools
from core.api.responses import TerminalFile
from core.errors import NotFound, Refused
from core.turns.tools.schemas import description_of, schema_of, with_hosts
from runners.attachments import IMAGES

_INSTRUCTIONS = (
    "You cannot act or speak once your turn has ended, but Checkback can. Before you say that you "
    "will check back, remind the user or tell them when something finishes, hand it to one of "
    "these tools: schedule_check_in wakes you after a delay, and start_job runs anything slow. "
    "Never sleep or poll within a turn. If the tool fails, do not make the promise."
)
# Claude Code keeps other tools out of sight until its model searches for them. These are the ones
# that our own words tell it to call.
_ALWAYS_SHOWN = ("schedule_check_in", "cancel_check_in", "start_job", "ask_questions")


async def serve_stdio() -> None:
    async with Client(mode=None) as client, stdio_server() as (incoming, outgoing):
        server = Server(
            "checkback",
            version=version("checkback"),
            instructions=_INSTRUCTIONS,
            on_list_tools=partial(_list_tools, client),
            on_call_tool=partial(_call_tool, Tools(client), client.settings.home),
        )
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _list_tools(client: Client, *_: object) -> types.ListToolsResult:
    hosts = []
    with suppress(Refused):  # the service says what is wrong with the file
        hosts = list(load_hosts(client.settings.home / "agents.toml"))
    listed = []
    for name, tool in TOOLS.items():
        listed.append(
            types.Tool(
                name=name,
                description=description_of(tool.arguments),
                input_schema=with_hosts(schema_of(tool.arguments), hosts),
                annotations=types.ToolAnnotations(read_only_hint=tool.only_reads),
                _meta={"anthropic/alwaysLoad": True} if name in _ALWAYS_SHOWN else None,
            )
        )
    return types.ListToolsResult(tools=listed)


async def _call_tool(
    tools: Tools, home: Path, _: object, call: types.CallToolRequestParams
) -> types.CallToolResult:
    try:
        if (tool := TOOLS.get(call.name)) is None:
            raise NotFound(f"There is no tool {call.name}.")
        await tools.require_service()
        # A misspelt `to` must not send the news somewhere else.
        asked = tool.arguments.model_validate(call.arguments or {}, extra="forbid")
        result = await tools.call(call.name, asked, find_caller(home, call.meta or {}))
        return _result(result.text, *result.files, failed=result.failed)
    except ValidationError as error:
        return _result(str(Refused.because(error)), failed=True)
    except NotRunning as refusal:
        return _result(f"{refusal} Nothing was accepted, so promise nothing.", failed=True)
    except Refused as refusal:
        return _result(str(refusal), failed=True)


def _result(text: str, *files: TerminalFile, failed: bool = False) -> types.CallToolResult:
    content = [types.TextContent(text=text), *map(_shown, files)]
    return types.CallToolResult(content=content, is_error=failed)


def _shown(file: TerminalFile) -> types.ContentBlock:
    if file.media_type not in IMAGES:
        return types.TextContent(text=f"It is at {file.path}")
    data = base64.b64encode(Path(file.path).read_bytes()).decode()
    return types.ImageContent(data=data, mime_type=file.media_type)
