"""What `checkback doctor` says of an agent's MCP servers, rules and worktrees."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace

from bridges.platform import Finding
from checkback.wiring import Configuration
from core.clock import Clock
from core.errors import Refused
from core.ports.folders import MOST_RULE_BYTES, WORKTREES
from core.ports.mcp import McpServer, ServerDown
from core.ports.runner import BUILT_IN, Agent
from core.turns.tools import mcp_names
from core.turns.tools.mcp_tools import MOST_TOOLS
from core.wording import counted
from runners.folders.git import Git
from runners.folders.rules import read_rules
from runners.mcp_client.clients import McpClientPool

_SERVER_WAITS = 20


async def examine(config: Configuration, agent: Agent) -> Sequence[Finding]:
    if agent.backend == BUILT_IN:
        unused = Finding("its MCP servers are not used", "Give it a model, which can call them.")
        return [unused] if agent.mcp_servers else []
    return [*await _servers(agent), *_rules(config, agent), *await _worktrees(config, agent)]


async def _servers(agent: Agent) -> list[Finding]:
    pool = McpClientPool(Clock(), os.environ)
    try:
        tried = await asyncio.gather(*(_try(pool, agent, each) for each in agent.mcp_servers))
    finally:
        await pool.close()
    findings = [finding for _, some in tried for finding in some]
    if (total := sum(count for count, _ in tried)) > MOST_TOOLS:
        text = f"its MCP servers have {total} tools, and it is offered only {MOST_TOOLS}"
        findings.append(Finding(text, "List those that it needs in each server's `tools`."))
    return findings


async def _try(pool: McpClientPool, agent: Agent, server: McpServer) -> tuple[int, list[Finding]]:
    """Returns the number of tools that the server offers, and the findings about it."""
    key, subject = f"agents.{agent.id}.mcp.{server.name}", f"the MCP server {server.name}"
    try:
        names = [tool.name for tool in await pool.tools(server, agent.workdir, _SERVER_WAITS)]
    except ServerDown as down:
        fix = f"Mend it, or correct [{key}] in agents.toml. Until then the agent lacks its tools."
        return 0, [Finding(f"{subject} is down: {down}", fix)]
    offered = [name for name in names if mcp_names.is_offered(server, name)]
    unasked = sum(mcp_names.is_allowed(agent, server, name) for name in offered)
    text = f"{subject} offers {counted(len(offered), 'tool')}, {unasked} of them without approval"
    findings = [Finding(text)]
    for field, patterns in {"tools": server.tools, "allow": server.allow}.items():
        for pattern in patterns:
            if not any(mcp_names.is_offered(replace(server, tools=(pattern,)), n) for n in names):
                fix = f"Correct {key}.{field}. It has: {', '.join(names) or 'none'}."
                findings.append(Finding(f"{subject} has no tool {pattern!r}", fix))
    return len(offered), findings


def _rules(config: Configuration, agent: Agent) -> list[Finding]:
    files = read_rules(agent.workdir, config.protected, config.secrets) * agent.follows_rules
    if cut := ", ".join(file.name for file in files if file.is_cut):
        text = f"is given only the beginning of {cut}"
        return [Finding(text, f"Keep the rules within {MOST_RULE_BYTES // 1024} KiB in all.")]
    return [Finding(f"follows {', '.join(file.name for file in files)}")] if files else []


async def _worktrees(config: Configuration, agent: Agent) -> list[Finding]:
    if agent.repository is None:
        return []
    try:
        await Git(config.secrets.scrub(os.environ)).require_commit(agent.repository)
    except Refused as why:
        fix = f"Put that right, or remove agents.{agent.id}.worktree from agents.toml."
        return [Finding(f"no worktree can be made: {why}", fix)]
    count = len(list(agent.repository.glob(f"{WORKTREES}/*/.git")))
    return [Finding(f"has {counted(count, 'worktree')} in {agent.repository / WORKTREES}")]
