"""What the tools of MCP servers are called, and which of them `allow` and `tools` name."""

import hashlib
import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from core.ports.mcp import McpServer
from core.ports.runner import Agent

SEPARATOR = "__"  # in no tool of our own

_LONGEST = 64  # that every vendor takes
_LONGEST_WITH_SERVER = 48  # which leaves room for the prefix that a CLI adds


def offered_name(server: str, tool: str, taken: Collection[str] = ()) -> str:
    """The name that the model sees: `SERVER__TOOL`.

    If that is taken, too long or not accepted by a vendor, a digest stands in for the server.
    """
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", tool)
    name = f"{server}{SEPARATOR}{plain}"
    is_usable = re.fullmatch(r"(?!mcp__)[A-Za-z][A-Za-z0-9_-]*", name)  # Codex reserves mcp__
    if is_usable and len(name) <= _LONGEST_WITH_SERVER and name not in taken:
        return name
    prefix = f"t{hashlib.sha256(ascii((server, tool)).encode()).hexdigest()[:5]}{SEPARATOR}"
    return prefix + plain[len(prefix) - _LONGEST :]


def is_offered(server: McpServer, tool: str) -> bool:
    return _any_matches(server.tools, server, tool)


def is_allowed(agent: Agent, server: McpServer, tool: str) -> bool:
    """Whether an `allow` pattern lets the agent call this tool unasked.

    An agent's wildcard counts only if it names the server, since the others are meant for commands.
    """
    prefixes = _prefixes(server)
    patterns = [p for p in agent.allow if p == tool or p.startswith(prefixes)]
    return _any_matches([*server.allow, *patterns], server, tool)


def _any_matches(patterns: Iterable[str], server: McpServer, tool: str) -> bool:
    names = [tool, *(prefix + tool for prefix in _prefixes(server))]
    return any(
        fnmatchcase(name, pattern)
        for pattern in patterns
        for name in (names if pattern.startswith(_prefixes(server)) else names[:1])
    )


def _prefixes(server: McpServer) -> tuple[str, ...]:
    """The server's prefix as the model sees it, as an approval shows it, and in Claude Code."""
    return f"{server.name}{SEPARATOR}", f"{server.name}.", f"mcp__{server.name}__"
