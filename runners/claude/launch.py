"""How Claude Code is started: which of its own features it keeps, and what it may not search."""

import json
import re
from pathlib import Path

from core.ports.runner import Run
from runners.guard import Guard
from runners.path_guard import SECRET_NAMES

NAME = "Claude Code"
SERVER = "checkback"  # the MCP server that holds our tools
TOOL_TIMEOUT = 20 * 86400  # seconds; about the longest that a JavaScript timer can wait

# Claude Code gets only these of its own tools. That removes its timers, sub-agents, web access and
# questions.
OWN_TOOLS = {"shell": ("Bash",), "read": ("Read", "Glob", "Grep"), "edit": ("Edit", "Write")}

ENVIRONMENT = {
    "CLAUDE_CODE_ENTRYPOINT": "sdk-py",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_DISABLE_CRON": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # it would carry one conversation into another
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    "ENABLE_TOOL_SEARCH": "false",
    # The engine retries.
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    # Our tools may wait for a person.
    "MCP_TOOL_TIMEOUT": str(TOOL_TIMEOUT * 1000),
    "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": str(TOOL_TIMEOUT * 1000),
    "CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT": str(TOOL_TIMEOUT * 1000),
    # An approval shows the command alone, so each must start in the working folder.
    "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",
}


def arguments(run: Run, guard: Guard, session: str | None) -> list[str]:
    tools = [name for kind, names in OWN_TOOLS.items() if run.agent.has(kind) for name in names]
    if run.files and "Read" not in tools:
        tools.append("Read")  # It is only for the attachments. The guard refuses other files.
    servers = {SERVER: {"type": "sdk", "name": SERVER}}
    return [
        *("--input-format=stream-json", "--output-format=stream-json", "--verbose"),
        "--include-partial-messages",
        "--replay-user-messages",
        "--await-initialize",  # so that nothing runs before our hooks are in place
        "--setting-sources=",  # settings files can allow commands and run hooks of their own
        "--strict-mcp-config",
        "--disable-slash-commands",
        "--permission-mode=default",
        "--permission-prompt-tool=stdio",
        f"--tools={','.join(tools)}",
        f"--mcp-config={json.dumps({'mcpServers': servers})}",
        f"--settings={json.dumps({'permissions': {'deny': _deny_rules(guard)}})}",
        f"--append-system-prompt={run.instructions}",
        *([f"--model={run.agent.model}"] if run.agent.model else []),
        *([f"--resume={session}"] if session else []),
        *(["--fork-session"] if run.original else []),
    ]


def holding_attachments(guard: Guard) -> list[Path]:
    """Protected folders that hold an attachment. A deny rule on one would block that too."""
    return [
        folder
        for folder in guard.paths.protected
        if any(file.is_relative_to(folder) for file in guard.attachments)
    ]


def sign_in(program: Path) -> str:
    return f"Set ANTHROPIC_API_KEY in .env and restart, or run `{program} auth login`."


def _deny_rules(guard: Guard) -> list[str]:
    """Rules that keep secret files out of search results.

    The guard sees only where a search starts.
    """
    without_rule = holding_attachments(guard)
    patterns = [f"/**/{name}" for name in SECRET_NAMES]
    patterns += [_literal(path) for path in guard.paths.protected if path not in without_rule]
    return [f"Read(/{pattern}{inside})" for pattern in patterns for inside in ("", "/**")]


def _literal(path: Path) -> str:
    """A wildcard stands in for each character that means something in a rule."""
    return re.sub(r"[][(){}*\\]", "?", str(path))
