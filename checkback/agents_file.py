"""agents.toml: the named agents, and what `CHECKBACK_MODEL` means."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from core.errors import Refused
from core.ports.runner import BUILT_IN, Agent

API = "api"
NATIVE = ("claude-native", "codex-native")
BUILT_IN_NAME = "checkback"
UNNAMED = "assistant"

_CHECK_INS = frozenset({"schedule_check_in", "list_check_ins", "cancel_check_in"})
_SCHEDULES = frozenset({"create_schedule", "list_schedules", "change_schedule", "cancel_schedule"})
_CHAT = _CHECK_INS | _SCHEDULES | {"ask_questions"}
_READ_ONLY = _CHAT | {"read", "job_status", "job_output"}
TOOLS = _READ_ONLY | {"start_job", "stop_job", "watch", "shell", "edit"}
PROFILES = {"full": TOOLS, "read-only": _READ_ONLY, "chat": _CHAT}

_BUNDLED = ("anthropic", "openai", "openai-chat", "google")  # asking about one takes seconds
_KEYS = ("backend", "model", "instructions", "workdir", "profile", "tools", "without")


class _Wrong(Exception):
    def __init__(self, key: str, why: str) -> None:
        super().__init__(f"{key}: {why}")
        self.key, self.why = key, why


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
    try:
        return _agents(tomllib.loads(path.read_text(encoding="utf-8-sig")), model, workdir)
    except FileNotFoundError:
        return _agents({}, model, workdir)
    except UnicodeDecodeError:
        raise Refused(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, _Wrong) as error:
        raise Refused(f"{path}: {error}") from None


def require_possible_models(agents: Iterable[Agent]) -> None:
    """Refuse a model string that can never work. A missing key is only logged, later."""
    for agent in agents:
        if agent.backend == API and (why := _why_impossible(agent.model or "")):
            where = "CHECKBACK_MODEL" if agent.id == UNNAMED else f"agents.toml, {agent.id}"
            raise Refused(f"{where}: {agent.model!r} {why}")


def _why_impossible(model: str) -> str | None:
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


def _agents(document: Mapping[str, object], model: str | None, workdir: Path) -> list[Agent]:
    _only(("default", "agents"), document)
    tables = document.get("agents", {})
    if not isinstance(tables, dict):
        raise _Wrong("agents", "write each agent as a table, [agents.NAME]")
    if not tables and backend_for(model)[0] != BUILT_IN:
        tables = {UNNAMED: {}}

    agents: dict[str, Agent] = {}
    for name, table in tables.items():
        where = f"agents.{name}"
        if not re.fullmatch(r"[^\W\d_][\w-]*", name):
            raise _Wrong(f"agents.{name!r}", "a name is a letter, then letters, digits, - or _")
        if name.casefold() in (BUILT_IN_NAME, *agents):
            raise _Wrong(where, "another agent has that name, and chat ignores letter case")
        if not isinstance(table, dict):
            raise _Wrong(where, f"write each agent as a table, such as [{where}]")
        try:
            agents[name.casefold()] = _agent(name, table, model, workdir)
        except _Wrong as error:
            raise _Wrong(f"{where}.{error.key}", error.why) from None
    agents[BUILT_IN_NAME] = Agent(BUILT_IN_NAME, BUILT_IN, workdir)

    default = _one_of(_text(document, "default") or next(iter(agents)), agents, "default")
    return [agents.pop(default), *agents.values()]


def _agent(name: str, table: Mapping[str, object], model: str | None, workdir: Path) -> Agent:
    if "default" in table:
        raise _Wrong("default", "belongs above the first table")
    _only(_KEYS, table)
    backend, model = _backend(_text(table, "backend"), _text(table, "model"), model)
    if folder := _text(table, "workdir"):
        workdir = _folder(folder, workdir)
    return Agent(name, backend, workdir, model, _text(table, "instructions"), _tools(table))


def _backend(backend: str, model: str, fallback: str | None) -> tuple[str, str | None]:
    implied, implied_model = backend_for(model or fallback)
    backend = _one_of(backend or implied, (API, *NATIVE, BUILT_IN), "backend")
    if backend == implied:
        return backend, implied_model
    if model and (implied != API or backend == BUILT_IN):
        raise _Wrong("model", f"{model!r} does not run on the back end {backend!r}")
    if backend == API:
        raise _Wrong("model", 'the back end "api" needs one, written "PROVIDER:NAME"')
    provider, _, name = model.partition(":")
    if provider in ("anthropic", "openai"):
        raise _Wrong("model", f"{backend} takes no provider; write it as {name!r}")
    return backend, model or None


def _folder(written: str, base: Path) -> Path:
    try:
        folder = base / Path(written).expanduser()
    except RuntimeError:
        raise _Wrong("workdir", f"{written!r} names an unknown user's home") from None
    if not folder.is_dir():
        raise _Wrong("workdir", f"{str(folder)!r} is not a folder")
    return folder


def _tools(table: Mapping[str, object]) -> frozenset[str] | None:
    profile = PROFILES[_one_of(_text(table, "profile") or "full", PROFILES, "profile")]
    added, removed = _tool_names(table, "tools"), _tool_names(table, "without")
    if "schedule_check_in" in removed:
        removed |= _CHECK_INS | {"watch"}
    if both := added & removed:
        raise _Wrong("tools", f"{min(both)!r} is added here but removed by `without`")
    tools = (profile | added) - removed
    return None if tools == TOOLS else tools


def _tool_names(table: Mapping[str, object], key: str) -> set[str]:
    names = table.get(key, [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise _Wrong(key, 'must be a list of tool names, such as ["start_job"]')
    return {_one_of(name, sorted(TOOLS), key) for name in names}


def _text(table: Mapping[str, object], key: str) -> str:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise _Wrong(key, "must be text in quotes")
    return value.strip()


def _one_of(written: str, choices: Collection[str], key: str) -> str:
    if (choice := written.strip().casefold()) not in choices:
        raise _Wrong(key, _unknown(written, choices))
    return choice


def _only(keys: Collection[str], table: Mapping[str, object]) -> None:
    for key in table:
        if key not in keys:
            raise _Wrong(key if key.isprintable() else repr(key), _unknown(key, keys))


def _unknown(written: str, choices: Collection[str]) -> str:
    if close := difflib.get_close_matches(written.casefold(), choices, n=1):
        return f"{written!r} is unknown; did you mean {close[0]!r}?"
    return f"{written!r} is unknown; use one of {', '.join(choices)}"
