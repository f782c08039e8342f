"""The command and the environment with which an agent is started."""

import json
import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.ports.mcp import ServerDown
from core.ports.runner import Agent, RunnerError
from runners.mcp_client.variables import expand

_OPENCODE_SETTINGS = Path(__file__).with_name("opencode.json")
_OPENCODE_VARIABLE = "OPENCODE_CONFIG_CONTENT"


@dataclass(frozen=True, slots=True)
class Launch:
    command: Sequence[str]
    environment: Mapping[str, str]


def launch_of(agent: Agent, harmless: Mapping[str, str], whole: Mapping[str, str]) -> Launch:
    """`harmless` is the service's environment without its secrets, and `whole` is all of it."""
    assert agent.program
    try:
        name, *arguments = (expand(word, whole) for word in agent.program.command)
        given = {**harmless, **{key: expand(text, whole) for key, text in agent.program.env}}
    except ServerDown as unset:
        raise RunnerError(f"{agent.id} cannot start: {unset}.", retryable=False) from None
    if not (found := shutil.which(name, path=given.get("PATH"))):
        raise RunnerError(
            f"{agent.id} cannot start: {name!r} is not a program that can be run here. "
            "Install it, or correct `command` in agents.toml.",
            retryable=False,
        )
    for_opencode = _for_opencode(agent, given.get(_OPENCODE_VARIABLE) or "{}")
    return Launch([found, *arguments], given | for_opencode)


def _for_opencode(agent: Agent, their_settings: str) -> dict[str, str]:
    """The variables that configure OpenCode.

    Every agent gets them, since any command may be a wrapper around OpenCode.

    The permissions are set on an OpenCode agent named `checkback`, because an agent's permissions
    override the person's own settings.
    """
    try:
        theirs = dict(json.loads(their_settings))
        their_agents = dict(theirs.get("agent", {}))
    except (ValueError, TypeError) as error:
        why = f"{agent.id} cannot start: {_OPENCODE_VARIABLE} is not a JSON object: {error}."
        raise RunnerError(why, retryable=False) from None
    ours: dict[str, Any] = json.loads(_OPENCODE_SETTINGS.read_text())
    for tool, permission in (("shell", "bash"), ("edit", "edit")):
        if not agent.has(tool):
            ours["agent"]["checkback"]["permission"][permission] = "deny"
    return {
        _OPENCODE_VARIABLE: json.dumps(theirs | ours | {"agent": their_agents | ours["agent"]}),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",  # a folder's servers and plugins would run unasked
        "OPENCODE_SERVER_PASSWORD": secrets.token_hex(),  # it also listens on a loopback port
    }
