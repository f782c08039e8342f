"""Settings, from the environment and `.env`. `.env.example` describes each."""

import json
import re
import secrets
import socket
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from platformdirs import user_data_path
from pydantic import (
    AnyHttpUrl,
    DirectoryPath,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bridges.platform import PlatformSettings
from checkback.platforms import PLATFORMS
from core.errors import Refused
from core.parsing.budgets import HOW_TO_WRITE, read_budget
from core.parsing.zones import find_zone
from core.rules import Rules
from runners.probes.access import BoundHeader, read_headers, read_repos

SettingsT = TypeVar("SettingsT", bound=BaseSettings)
People = Annotated[tuple[str, ...], NoDecode]

_PEOPLE = "people.json"


class Settings(BaseSettings, Rules):
    model_config = SettingsConfigDict(env_prefix="CHECKBACK_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("checkback"))
    database_url: SecretStr | None = None
    host: str = "127.0.0.1"
    port: int = Field(8765, ge=0, le=65535)
    api_token: SecretStr | None = None
    public_url: AnyHttpUrl | None = None
    max_requests_per_minute: int = Field(300_000, ge=1)
    allow: People = ()
    operators: People = ()
    model: str | None = None
    workdir: DirectoryPath = Field(default_factory=Path.cwd)
    github_repos: Annotated[tuple[str, ...], NoDecode] = ()
    watch_headers: SecretStr | None = None
    transcription_url: AnyHttpUrl | None = None
    transcription_api_key: SecretStr | None = None
    transcription_model: str = "whisper-1"
    whisper_model: str = "base"
    host_name: str = Field(default_factory=socket.gethostname)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"

    @model_validator(mode="before")
    @classmethod
    def _trimmed(cls, given: dict[str, object]) -> dict[str, object]:
        """A shell or Docker that reads a file with CRLF leaves the CR on each value."""
        trimmed = {name: v.strip() if isinstance(v, str) else v for name, v in given.items()}
        return {name: value for name, value in trimmed.items() if value != ""}

    @field_validator("home", "workdir", mode="before")
    @classmethod
    def _absolute(cls, path: str | Path) -> Path:
        try:
            return Path(path).expanduser().absolute()
        except RuntimeError:
            raise ValueError("it names an unknown user's home") from None

    @field_validator("approvals", "log_level", "log_format", mode="before")
    @classmethod
    def _any_case(cls, word: str) -> str:
        return word.lower()

    @field_validator("allow", "operators", mode="before")
    @classmethod
    def _people(cls, listed: str | tuple[str, ...]) -> tuple[str, ...]:
        if not isinstance(listed, str):
            return listed
        entries = re.findall(r"[^\s,;]+", re.sub(r"\s*:\s*", ":", listed))
        return tuple(map(person_id, entries))

    @field_validator("daily_budget", "daily_budget_per_person")
    @classmethod
    def _readable_budget(cls, words: str) -> str:
        if read_budget(words) is None:
            raise ValueError(HOW_TO_WRITE)
        return words

    @field_validator("usage_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if (zone := name if name == "UTC" else find_zone(name)) is None:
            raise ValueError("it is not a time zone, such as Europe/Berlin")
        return zone

    @field_validator("github_repos", mode="before")
    @classmethod
    def _repos(cls, listed: str | tuple[str, ...]) -> tuple[str, ...]:
        return read_repos(listed) if isinstance(listed, str) else listed

    @field_validator("watch_headers")
    @classmethod
    def _readable_headers(cls, listed: SecretStr | None) -> SecretStr | None:
        if listed:
            read_headers(listed.get_secret_value())
        return listed

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: SecretStr | None) -> SecretStr | None:
        known = r"sqlite:///.+|postgres(ql)?(\+psycopg)?://.*"
        if url and not re.fullmatch(known, url.get_secret_value()):
            raise ValueError("it must begin with postgresql:// or sqlite:///")
        if url and ":memory:" in url.get_secret_value():
            raise ValueError("a database in memory would keep no promise; name a file")
        return url

    @field_validator("public_url")
    @classmethod
    def _only_an_origin(cls, url: AnyHttpUrl | None) -> AnyHttpUrl | None:
        if url and (url.path != "/" or url.query or url.fragment or url.username):
            raise ValueError("it must be a bare address, such as https://checkback.example.com")
        return url

    @property
    def bound_headers(self) -> tuple[BoundHeader, ...]:
        return read_headers(self.watch_headers.get_secret_value()) if self.watch_headers else ()

    @property
    def database(self) -> str:
        default = f"sqlite:///{self.home / 'checkback.db'}"
        return self.database_url.get_secret_value() if self.database_url else default

    @property
    def on_sqlite(self) -> bool:
        return self.database.startswith("sqlite")

    @property
    def backups(self) -> Path:
        return self.home / "backups"

    @cached_property
    def token(self) -> str:
        """The API token. One that was generated is kept in the home, for the command line."""
        if self.api_token:
            return self.api_token.get_secret_value()
        path = self.make_home() / "api-token"
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(32))
        return path.read_text().strip()

    @cached_property
    def local_key(self) -> str:
        """The token that commands use. It is made anew, so the user's own is never written out."""
        return secrets.token_urlsafe(32)

    @property
    def jobs_folder(self) -> Path:
        return self.home / "jobs"

    def leave_people(self) -> None:
        """Save who is allowed. An embedded service would otherwise end those people's waits."""
        with suppress(OSError):  # a full disk must not keep the service from starting
            (self.home / _PEOPLE).write_text(self.model_dump_json(include={"allow", "operators"}))

    def with_people_left(self) -> Self:
        """If these settings allow nobody, take the people whom `checkback serve` last allowed."""
        if not (self.allow or self.operators):
            with suppress(OSError, ValueError):
                return self.model_copy(update=json.loads((self.home / _PEOPLE).read_text()))
        return self

    def make_home(self) -> Path:
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Refused(f"CHECKBACK_HOME: cannot use {self.home}: {error.strerror}") from None
        return self.home


def reachable_url(host: str, port: int) -> str:
    """How this machine reaches a server that listens there."""
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def read(settings: type[SettingsT]) -> SettingsT:
    """Raises `Refused` with one line that names the variable, and never its value."""
    try:
        return settings()
    except ValidationError as error:
        fault = error.errors()[0]
        why = fault["msg"].removeprefix("Value error, ")
        field = str(fault["loc"][0]) if fault["loc"] else ""
        variable = f"{settings.model_config.get('env_prefix', '')}{field}".upper()
        raise Refused(f"{variable}: {why}" if field and variable not in why else why) from None


def configured_platforms() -> dict[str, PlatformSettings]:
    return read_platforms()[0]


def read_platforms() -> tuple[dict[str, PlatformSettings], dict[str, str]]:
    """The usable platforms, and the fault of each other one. Raises if none is usable."""
    usable, wrong = {}, {}
    for name, platform in PLATFORMS.items():
        try:
            if (settings := read(platform.settings)).configured:
                usable[name] = settings
        except Refused as refusal:
            wrong[name] = str(refusal)
    if wrong and not usable:
        raise Refused(next(iter(wrong.values())))
    return usable, wrong


def person_id(entry: str) -> str:
    platform, _, person = entry.partition(":")
    platform = platform.lower().replace("-", "_")
    if platform not in PLATFORMS or not person:
        raise ValueError(f"{entry} is not platform:id, with a platform of {', '.join(PLATFORMS)}")
    return f"{platform}:{person}"
