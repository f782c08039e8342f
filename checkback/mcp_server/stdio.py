"""The protocol's side of the MCP server."""

from contextlib import suppress
from functools import partial
from importlib.metadata import version

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from checkback.agents_file import load_hosts
from checkback.client import Client, NotRunning
from checkback.mcp_server.tools import TOOLS, Tools
from core.errors import NotFound, Refused
from core.turns.tools.schemas import description_of, schema_of, with_hosts

_INSTRUCTIONS = (
    "You cannot act or speak once your turn has ended, but Checkback can. Before you say that you "
    "will check back, remind the user or tell them when something finishes, hand it to one of "
    "these tools. If the tool fails, do not make the promise."
)


async def serve_stdio() -> None:
    async with Client(mode=None) as client, stdio_server() as (incoming, outgoing):
        server = Server(
            "checkback",
            version=version("checkback"),
            instructions=_INSTRUCTIONS,
            on_list_tools=partial(_list_tools, client),
            on_call_tool=partial(_call_tool, Tools(client)),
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
            )
        )
    return types.ListToolsResult(tools=listed)


async def _call_tool(
    tools: Tools, _: object, call: types.CallToolRequestParams
) -> types.CallToolResult:
    try:
        if (tool := TOOLS.get(call.name)) is None:
            raise NotFound(f"There is no tool {call.name}.")
        await tools.require_service()
        # A misspelt `to` must not send the news somewhere else.
        asked = tool.arguments.model_validate(call.arguments or {}, extra="forbid")
        return _result(await tool.act(tools, asked))
    except ValidationError as error:
        return _result(str(Refused.because(error)), failed=True)
    except NotRunning as refusal:
        return _result(f"{refusal} Nothing was accepted, so promise nothing.", failed=True)
    except Refused as refusal:
        return _result(str(refusal), failed=True)


def _result(text: str, *, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)
