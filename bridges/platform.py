"""What a chat platform's folder offers to the wiring. Importing one loads no SDK."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Generic, Protocol, TypeVar

from aiohttp import web
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.clock import Clock
from core.ports.bridge import Bridge, PartT


class PlatformSettings(BaseSettings):
    """A platform's variables, under its own `env_prefix`. Secrets are `SecretStr`."""

    model_config = SettingsConfigDict(
        env_ignore_empty=True, str_strip_whitespace=True, frozen=True, hide_input_in_errors=True
    )

    @property
    def configured(self) -> bool:
        raise NotImplementedError

    @property
    def single_connection(self) -> bool:
        """Whether only one node at a time may listen."""
        return False


class ChatBridge(Bridge[PartT], Protocol[PartT]):
    async def webhook(self, request: web.Request) -> web.StreamResponse:
        """Answer a POST to the platform's `webhook_path`, having verified who sent it."""


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of `checkback doctor`. It is a fault if it has a fix."""

    text: str
    fix: str | None = None


@dataclass(frozen=True, slots=True)
class Question:
    """A value that `checkback setup` asks for. `SLACK_BOT_TOKEN` is also `--bot-token`."""

    variable: str
    prompt: str
    secret: bool = True
    required: bool = True


def lazy(name: str) -> Callable[..., Any]:
    """Stands for the callable `module:attribute`, whose module is imported at the first call."""
    return lambda *arguments: resolve_name(name)(*arguments)


SettingsT = TypeVar("SettingsT", bound=PlatformSettings)


@dataclass(frozen=True)
class Platform(Generic[SettingsT]):
    name: str  # as in CHECKBACK_ALLOW
    title: str
    settings: type[SettingsT]
    bridge: Callable[[SettingsT, Clock], ChatBridge[Any]]  # imports the SDK; does no network I/O
    # Checks the settings against the service. The flag says that Checkback is running, so that a
    # check which would disturb its connection is left out.
    diagnose: Callable[[SettingsT, bool], Awaitable[Sequence[Finding]]]
    steps: Callable[[], Sequence[str]]  # what to do before the questions can be answered
    questions: Sequence[Question]
    # What is left once the answers are checked, such as an invitation link.
    last_steps: Callable[[SettingsT], Awaitable[Sequence[str]]]
    webhook_path: str | None = None
