"""The `GOOGLE_CHAT_*` variables."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Final, Literal, Self

from pydantic import Field, field_validator, model_validator
from pydantic_settings import SettingsConfigDict

from bridges.platform import PlatformSettings
from bridges.validation import is_url

WEBHOOK_PATH = "/google-chat/events"
DEFAULT_CREDENTIALS: Final = "default"  # Application Default Credentials, in place of a key file

_SHAPES: dict[str, tuple[Callable[[str], object], str]] = {
    "audience": (
        lambda text: re.fullmatch("[0-9]+", text) or is_url(text),
        "the Cloud project's number (not its id) or the endpoint URL",
    ),
    "add_on_account": (
        re.compile(r"[^\s@]+@[^\s@]+\.gserviceaccount\.com").fullmatch,
        "a service account's address",
    ),
    "subscription": (
        re.compile(r"projects/[^\s/]+/subscriptions/[^\s/]+").fullmatch,
        "a full name: projects/PROJECT/subscriptions/NAME",
    ),
    "api_url": (is_url, "an http(s) URL"),
    "certs_url": (is_url, "an http(s) URL"),
}


class GoogleChatSettings(PlatformSettings):
    model_config = SettingsConfigDict(env_prefix="GOOGLE_CHAT_")

    credentials: Literal["default"] | Path | None = None
    # google-auth reads it for itself. As a setting, the file is guarded like any other key.
    default_file: Path | None = Field(None, validation_alias="GOOGLE_APPLICATION_CREDENTIALS")
    audience: str = ""
    add_on_account: str = ""
    subscription: str = ""
    read_threads: bool = False  # it takes a scope that an administrator must approve
    api_url: str = ""  # stands for both Chat and Pub/Sub, whose paths do not overlap
    certs_url: str = ""

    @property
    def configured(self) -> bool:
        return self.credentials is not None

    @property
    def single_connection(self) -> bool:
        # Pub/Sub would deal a conversation's messages out among the nodes, in no order.
        return bool(self.subscription)

    @property
    def endpoint_url(self) -> str:
        """Where Google posts events, if the audience tells."""
        return "" if self.audience.isdigit() else self.audience

    @field_validator("credentials")
    @classmethod
    def _locate_key_file(cls, given: Path | str | None) -> Path | str | None:
        if given is None:
            return None
        text = str(given).strip()
        return (
            DEFAULT_CREDENTIALS if text.lower() == DEFAULT_CREDENTIALS else Path(text).expanduser()
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        for field, (fits, wanted) in _SHAPES.items():
            if (value := getattr(self, field)) and not fits(value):
                raise ValueError(f"GOOGLE_CHAT_{field.upper()} must be {wanted}")
        if self.credentials is None:
            if self.audience or self.subscription or self.add_on_account:
                raise ValueError(
                    "GOOGLE_CHAT_CREDENTIALS must name the service account's key file, "
                    'or be "default" for Application Default Credentials'
                )
        elif str(self.credentials).startswith("{"):
            raise ValueError("GOOGLE_CHAT_CREDENTIALS must be the key file's path, not its content")
        elif not (self.audience or self.subscription):
            raise ValueError(
                "Set GOOGLE_CHAT_SUBSCRIPTION to get events by Pub/Sub, "
                "or GOOGLE_CHAT_AUDIENCE to get them over HTTP"
            )
        elif self.add_on_account and not (self.endpoint_url or self.subscription):
            raise ValueError(
                "GOOGLE_CHAT_AUDIENCE must be the endpoint URL "
                "when GOOGLE_CHAT_ADD_ON_ACCOUNT is set"
            )
        return self
