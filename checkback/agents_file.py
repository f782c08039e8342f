"""agents.toml: the named agents and hosts, and what `CHECKBACK_MODEL` means."""

import os
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ValidationError

from checkback.mcp_entries import ProgramTable, ServerName, ServerTable, command_of, server_of
from checkback.toml_faults import first_fault, syntax_fault, unknown
from core.errors import Refused
from core.parsing import shell
from core.ports.runner import BUILT_IN, Agent, Program
from runners.folders.git import repository_of
from runners.path_guard import locate, real
from runners.ssh.host import SshHost

API = "api"
ACP = "acp"
NATIVE = ("claude-native", "codex-native")
BUILT_IN_NAME = "checkback"
UNNAMED = "assistant"

_CHECK_INS = frozenset({"schedule_check_in", "list_check_ins", "cancel_check_in"})
_SCHEDULES = frozenset({"create_schedule", "list_schedules", "change_schedule", "cancel_schedule"})
_RECORDS = frozenset({"read_usage", "read_audit"})
_WITH_PEOPLE = frozenset({"set_pings", "ask_questions", "read_attachment"})
_CHAT = _CHECK_INS | _RECORDS | _SCHEDULES | _WITH_PEOPLE | {"create_callback"}
_READ_ONLY = _CHAT | {"read", "send_file", "job_status", "job_output"}
TOOLS = _READ_ONLY | {"run_command", "start_job", "stop_job", "watch", "shell", "edit"}
PROFILES = {"full": TOOLS, "read-only": _READ_ONLY, "chat": _CHAT}

_BUNDLED = ("anthropic", "openai", "openai-chat", "google")  # asking about one takes seconds


def _one_of(choices: Collection[str], written: str) -> str:
    if written and written.casefold() not in choices:
        raise ValueError(unknown(written, choices))
    return written.casefold()


def _valid_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d_][\w-]*", name):
        raise ValueError("a name is a letter, then letters, digits, - or _")
    return name


def _simple_command(pattern: str) -> str:
    if shell.arguments(pattern) is None:
        raise ValueError(
            f"{pattern!r} must be one command, with its quotes closed, that does not chain, "
            "redirect or substitute"
        )
    return pattern


def _destination(written: str) -> str:
    """Nothing that `ssh` could take for an option, or that a ProxyCommand's shell would read."""
    user, name = r"(?:\w[\w.@+-]*@)?", r"\w[\w.-]*"
    if re.fullmatch(rf"{user}{name}:\d+", written):
        return f"ssh://{written}"
    if not re.fullmatch(rf"ssh://{user}{name}(?::\d+)?|{user}(?:{name}|[\da-fA-F:]+)", written):
        raise ValueError(
            f"{written!r} must be HOST, USER@HOST or USER@HOST:PORT; options go in ~/.ssh/config"
        )
    return written


_ToolName = Annotated[str, AfterValidator(partial(_one_of, sorted(TOOLS)))]


class _AgentTable(ProgramTable, BaseModel):
    backend: Annotated[str, AfterValidator(partial(_one_of, (API, *NATIVE, ACP, BUILT_IN)))] = ""
    model: str = ""
    instructions: str = ""
    workdir: str = ""
    profile: Annotated[str, AfterValidator(partial(_one_of, PROFILES))] = ""
    tools: list[_ToolName] = []
    without: list[_ToolName] = []
    allow: list[Annotated[str, AfterValidator(_simple_command)]] = []
    mcp: dict[ServerName, ServerTable] = {}
    rules: bool = True
    worktree: bool = False
    serves: Annotated[str, AfterValidator(partial(_one_of, ("operators", "everyone")))] = ""


class _HostTable(BaseModel, extra="forbid", str_strip_whitespace=True, defer_build=True):
    ssh: Annotated[str, AfterValidator(_destination)]
    ssh_config: str = ""
    workdir: str = ""
    allow: list[Annotated[str, AfterValidator(_simple_command)]] = []


class _File(BaseModel, extra="forbid"):
    default: str = ""
    agents: dict[Annotated[str, AfterValidator(_valid_name)], _AgentTable] = {}
    hosts: dict[Annotated[str, AfterValidator(_valid_name)], _HostTable] = {}


def backend_for(model: str | None) -> tuple[str, str | None]:
    """The back end that a model string selects, and the model to ask that back end for."""
    model = (model or "").strip()
    if model.lower() in ("", BUILT_IN):
        return BUILT_IN, None
    prefix, _, name = model.partition(":")
    if prefix.lower() in NATIVE:
        return prefix.lower(), name.strip() or None
    return API, model


def load_agents(path: Path, *, model: str | None, workdir: Path) -> list[Agent]:
    """Every agent, the default first. `model` and `workdir` fill in what the file leaves out."""
    with _reading(path) as file:
        return _agents(file, model, workdir)


def load_hosts(path: Path) -> dict[str, SshHost]:
    """By name, in lower case."""
    hosts: dict[str, SshHost] = {}
    with _reading(path) as file:
        for written, table in file.hosts.items():
            if (name := written.casefold()) in hosts:
                raise ValueError(f"hosts.{written}: another host has that name, in any letter case")
            config = locate(table.ssh_config, path.parent) if table.ssh_config else None
            if config and not os.path.isfile(config):  # noqa: PTH113 (never raises)
                raise ValueError(f"hosts.{written}.ssh_config: {str(config)!r} is not a file")
            hosts[name] = SshHost(name, table.ssh, table.workdir or "~", tuple(table.allow), config)
    return hosts


@contextmanager
def _reading(path: Path) -> Iterator[_File]:
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        yield _File.model_validate(tomllib.loads(text))
    except UnicodeDecodeError:
        raise Refused(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        raise Refused(f"{path}: {first_fault(error, _File)}") from None
    except tomllib.TOMLDecodeError as error:
        raise Refused(f"{path}: {syntax_fault(error, text)}") from None
    except ValueError as error:
        raise Refused(f"{path}: {error}") from None


def require_possible_models(agents: Iterable[Agent]) -> None:
    """Refuse a model string that can never work. A missing key is only logged, later."""
    for agent in agents:
        if agent.backend == API and (why := why_impossible(agent.model or "")):
            where = (
                "CHECKBACK_MODEL"
                if agent.id == UNNAMED
                else f"agents.toml: agents.{agent.id}.model"
            )
            raise Refused(f"{where}: {agent.model!r} {why}")


def why_impossible(model: str) -> str | None:
    """What is wrong with a model string that can never work, to follow its name."""
    if backend_for(model)[0] != API:
        return None
    provider, _, name = model.partition(":")
    forms = ", ".join([*(f"{bundled}:NAME" for bundled in _BUNDLED), *NATIVE])
    if not name.strip():
        return f"is not PROVIDER:NAME; write one of {forms}"
    if provider not in _BUNDLED:
        from pydantic_ai.providers import infer_provider_class

        try:
            infer_provider_class(provider)
        except ValueError:
            return f"names no known provider; write one of {forms}"
        except ImportError as error:
            return f"needs a package that is not installed: {error}"
    return None


def _agents(file: _File, model: str | None, workdir: Path) -> list[Agent]:
    unnamed = {} if backend_for(model)[0] == BUILT_IN else {UNNAMED: _AgentTable()}
    agents: dict[str, Agent] = {}
    for name, table in (file.agents or unnamed).items():
        if name.casefold() in (BUILT_IN_NAME, *agents):
            raise ValueError(f"agents.{name}: another agent has that name, in any letter case")
        try:
            agent = _with_program(_agent(name, table, model, workdir), table)
            agents[name.casefold()] = _with_servers(_with_folder(agent, table), table)
        except ValueError as error:
            raise ValueError(f"agents.{name}.{error}") from None
    agents[BUILT_IN_NAME] = Agent(BUILT_IN_NAME, BUILT_IN, workdir)
    default = file.default.strip().casefold() or next(iter(agents))
    if default not in agents:
        raise ValueError(f"default: {unknown(file.default, agents)}")
    return [agents.pop(default), *agents.values()]


def _agent(name: str, table: _AgentTable, model: str | None, workdir: Path) -> Agent:
    backend, model = _backend(table, model)
    if table.workdir and not os.path.isdir(workdir := locate(table.workdir, workdir)):  # noqa: PTH112 (never raises)
        raise ValueError(f"workdir: {str(workdir)!r} is not a folder")
    tools, allow = _tools(table), tuple(table.allow)
    return Agent(name, backend, workdir, model, table.instructions, tools, allow)


def _with_program(agent: Agent, table: _AgentTable) -> Agent:
    if agent.backend == ACP:
        program = Program(command_of(table, agent.workdir), tuple(table.env.items()))
        return replace(agent, program=program, operators_only=table.serves != "everyone")
    if stray := [key for key in ProgramTable.model_fields if getattr(table, key)]:
        raise ValueError(
            f'{stray[0]}: goes with backend = "acp", or under [agents.NAME.mcp.SERVER]'
        )
    return replace(agent, operators_only=table.serves == "operators")


def _with_folder(agent: Agent, table: _AgentTable) -> Agent:
    if table.worktree:
        workdir = real(agent.workdir)
        agent = replace(agent, workdir=workdir, repository=repository_of(workdir))
        if agent.repository is None:
            raise ValueError(
                f"worktree: {str(workdir)!r} is not in a git repository; set `workdir`"
            )
    return replace(agent, follows_rules=table.rules)


def _with_servers(agent: Agent, table: _AgentTable) -> Agent:
    if table.mcp and table.backend == BUILT_IN:
        raise ValueError("mcp: the built-in back end has no model to call tools")
    servers = []
    for name, entry in table.mcp.items():
        try:
            servers.append(server_of(name, entry, agent.workdir))
        except ValueError as error:
            raise ValueError(f"mcp.{name}.{error}") from None
    return replace(agent, mcp_servers=tuple(servers))


def _backend(table: _AgentTable, fallback: str | None) -> tuple[str, str | None]:
    if table.backend == ACP:
        return ACP, table.model or None
    implied, implied_model = backend_for(table.model or fallback)
    if table.backend in ("", implied):
        return implied, implied_model
    if table.model and (implied != API or table.backend == BUILT_IN):
        raise ValueError(f"model: {table.model!r} does not run on the back end {table.backend!r}")
    if table.backend == API:
        raise ValueError('model: the back end "api" needs one, written "PROVIDER:NAME"')
    provider, _, name = table.model.partition(":")
    if provider in ("anthropic", "openai"):
        raise ValueError(f"model: {table.backend} takes no provider; write it as {name!r}")
    return table.backend, table.model or None


def _tools(table: _AgentTable) -> frozenset[str] | None:
    removed = set(table.without)
    if "schedule_check_in" in removed:
        removed |= _CHECK_INS | {"watch", "create_callback"}
    if "read" in removed:
        removed.add("send_file")
    if "start_job" in removed:
        removed.add("run_command")
    if both := removed.intersection(table.tools):
        raise ValueError(f"tools: {min(both)!r} is added here but removed by `without`")
    tools = PROFILES[table.profile or "full"].union(table.tools) - removed
    return None if tools == TOOLS else tools
