"""How Codex is started: where its model is, and which of its own features it keeps."""

import json
from pathlib import Path

from core.ports.runner import Agent

NAME = "Codex"

_FEATURES_OFF = (
    *("goals", "sleep_tool", "multi_agent", "multi_agent_v2"),  # timers and sub-agents
    *("apps", "plugins", "remote_plugin", "tool_suggest", "hooks", "memories"),
    *("browser_use", "computer_use", "image_generation", "skill_mcp_dependency_install"),
    "view_image",  # it reads files unasked
    "unified_exec_tty",  # what is typed into an approved shell needs no approval
    "shell_snapshot",  # it would save the key to disk, and hand it to commands
    "api_key_model_discovery",
    "unbounded_connection_retries",
)


def arguments(agent: Agent, key: str | None, base_url: str | None) -> list[str]:
    """`key` names the variable that holds it. With neither key nor URL, Codex uses its login."""
    settings: dict[str, object] = {
        **{f"features.{feature}": False for feature in _FEATURES_OFF},
        "features.shell_tool": agent.has("shell"),
        # Called from a script, a tool that waits for a person would be left behind after seconds.
        "features.code_mode.direct_only_tool_namespaces": ["functions"],
        "agents.enabled": False,
        "tools.experimental_request_user_input.enabled": False,
        "web_search": "disabled",
        "allow_login_shell": False,  # a profile may export the secrets that we left out
        "shell_environment_policy.exclude": ["CODEX_HOME", *([key] if key else [])],
        # A project's own files could allow commands, or pull in a secret through a link.
        "projects": {str(agent.workdir.resolve()): {"trust_level": "untrusted"}},
        "project_doc_max_bytes": 0,
        "skills.include_instructions": False,  # it lists even an untrusted project's
        "cli_auth_credentials_store": "file",
        "check_for_update_on_startup": False,
        "analytics.enabled": False,
        "feedback.enabled": False,
        "otel.metrics_exporter": "none",
    }
    if key or base_url:
        settings["model_provider"] = "checkback"
        settings["model_providers.checkback"] = {
            "name": "Checkback",
            "base_url": base_url or "https://api.openai.com/v1",
            "wire_api": "responses",
            "request_max_retries": 0,  # the engine retries
            "stream_max_retries": 0,
            **({"env_key": key} if key else {}),
        }
    options = [f"--config={name}={_toml(value)}" for name, value in settings.items()]
    return [*options, "app-server"]


def sign_in(program: Path) -> str:
    return f"Set OPENAI_API_KEY in .env and restart, or run `{program} login`."


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
