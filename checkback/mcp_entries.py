"""The `[agents.NAME.mcp.SERVER]` tables of agents.toml."""

import os
import re
import shlex
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from core.ports.mcp import McpServer
from runners.mcp_client.variables import VARIABLE
from runners.path_guard import locate

_TYPES: dict[str, Literal["stdio", "http", "sse"]] = {
    "stdio": "stdio",
    "http": "http",
    "streamable-http": "http",
    "sse": "sse",
}
_OPERATORS = {"&&", "||", "|", ";", ">", ">>", "2>", "2>&1", "2>/dev/null"}
_BARE_VARIABLE = re.compile(r"(?<!\S)\$([A-Z_][A-Z\d_]*)$")


def _matching(pattern: str, rule: str) -> AfterValidator:
    """The message leaves out what was written, which may be a secret."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(rule)
        return text

    return AfterValidator(check)


def _with_braces(value: str) -> str:
    """`Bearer $TOKEN` means what it would in a shell."""
    value = _BARE_VARIABLE.sub(r"${\1}", value)
    if "${" in VARIABLE.sub("", value):
        raise ValueError("write a variable as ${NAME} or ${NAME:-default}")
    return value


def _as_one_line(command: object) -> object:
    return shlex.join(map(str, command)) if isinstance(command, list) else command


ServerName = Annotated[str, _matching(r"[\w-]+", "a name is letters, digits, - or _")]
_NO_NUL = _matching(r"[^\0]*", "cannot hold a NUL character")
_Text = Annotated[str, _NO_NUL]
_Word = Annotated[str, Field(coerce_numbers_to_str=True), _NO_NUL]
_Variable = Annotated[str, _matching(r"[^\s=\0]+", "is not the name of a variable")]
_Header = Annotated[str, _matching(r"[A-Za-z0-9_-]+", "is not the name of a header")]
_HeaderValue = Annotated[str, _matching(r"[ -~]*", "must be one line of ASCII")]
_Url = Annotated[
    str,
    _matching(r"(?i)https?://[^\s/]\S*|\$\{\S+|", "must be an address that begins with https://"),
]
_ToolPattern = Annotated[str, _matching(r"\S+", "must be names of tools, each in its own quotes")]


class ProgramTable(BaseModel, extra="forbid", str_strip_whitespace=True, defer_build=True):
    """The keys that start a program, whether it is a server or an ACP agent."""

    command: Annotated[_Text, BeforeValidator(_as_one_line)] = ""
    args: list[_Word] = []
    env: dict[_Variable, Annotated[_Word, AfterValidator(_with_braces)]] = {}


class ServerTable(ProgramTable, coerce_numbers_to_str=True):
    cwd: _Text = ""
    url: _Url = ""
    headers: dict[_Header, Annotated[_HeaderValue, AfterValidator(_with_braces)]] = {}
    type: str = ""
    tools: list[_ToolPattern] = ["*"]
    allow: list[_ToolPattern] = []
    timeout: float = Field(300, gt=0, le=86400)


def server_of(name: str, table: ServerTable, workdir: Path) -> McpServer:
    """Raises `ValueError`, which begins with the key."""
    transport = _transport(table)
    cwd = locate(table.cwd, workdir) if table.cwd else None
    if cwd and not os.path.isdir(cwd):  # noqa: PTH112 (never raises)
        raise ValueError(f"cwd: {str(cwd)!r} is not a folder")
    return McpServer(
        name=name,
        transport=transport,
        command=command_of(table, cwd or workdir) if table.command else (),
        url=table.url,
        env=tuple(table.env.items()),
        headers=tuple(table.headers.items()),
        cwd=cwd,
        tools=tuple(table.tools),
        allow=tuple(table.allow),
        timeout=table.timeout,
    )


def _transport(table: ServerTable) -> Literal["stdio", "http", "sse"]:
    if not (table.command or table.url):
        raise ValueError("command: is missing; a server needs a `command` or a `url`")
    if table.command and table.url:
        raise ValueError("url: a server has a `command` or a `url`, not both")
    has, lacks = ("command", "url") if table.command else ("url", "command")
    for key in ("headers",) if table.command else ("args", "env", "cwd"):
        if getattr(table, key):
            raise ValueError(f"{key}: goes with a `{lacks}`, and this server has a `{has}`")
    transport = _TYPES.get(table.type.casefold() or ("stdio" if table.command else "http"))
    if transport is None or (transport == "stdio") != bool(table.command):
        choices = "stdio" if table.command else "http or sse"
        raise ValueError(f"type: must be {choices} for a server with a `{has}`")
    return transport


def command_of(table: ProgramTable, folder: Path) -> tuple[str, ...]:
    """`command` may hold arguments too, as it was typed at a shell."""
    whole = locate(table.command, folder)
    words = [str(whole)]
    if " " not in table.command or not os.path.isfile(whole):  # noqa: PTH113 (never raises)
        try:
            words = shlex.split(table.command)
        except ValueError:
            raise ValueError("command: leaves a quote open") from None
        if words and re.match(r"\w+=", words[0]):
            raise ValueError("command: no shell reads it, so set its variables in `env`")
        if _OPERATORS.intersection(words):
            raise ValueError("command: no shell reads it, so it cannot chain or redirect")
    program, *arguments = words + table.args or [""]
    if not program:
        raise ValueError("command: is missing")
    if "/" in program and not program.startswith("$"):
        program = str(locate(program, folder))  # a worktree would lack one that git ignores
    return (program, *(os.path.expanduser(word) for word in arguments))  # noqa: PTH111
