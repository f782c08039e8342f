"""Telling at start-up that a model string can never work. A missing key is only logged."""

from collections.abc import Iterable

from checkback.agents_file import API, NATIVE, UNNAMED
from core.errors import Refused
from core.seams.runner import Agent

_BUNDLED = ("anthropic", "openai", "openai-chat", "google")  # asking about one takes seconds


def require_possible_models(agents: Iterable[Agent]) -> None:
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
