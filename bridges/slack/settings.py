"""The `SLACK_*` variables."""

import re
from typing import Self

from pydantic import SecretStr, field_validator, model_validator
from pydantic_settings import SettingsConfigDict

from bridges.platform import PlatformSettings


class SlackSettings(PlatformSettings):
    model_config = SettingsConfigDict(env_prefix="SLACK_", hide_input_in_errors=True)

    bot_token: SecretStr | None = None
    app_token: SecretStr | None = None  # chooses Socket Mode
    signing_secret: SecretStr | None = None  # opens the webhook
    api_url: str = "https://slack.com/api/"

    @property
    def configured(self) -> bool:
        return self.bot_token is not None

    @field_validator("api_url")
    @classmethod
    def _end_in_a_slash(cls, url: str) -> str:
        if not re.fullmatch(r"https?://[^/\s]+\S*", url):
            raise ValueError("SLACK_API_URL must be a URL such as https://slack.com/api/")
        return url.rstrip("/") + "/"

    @model_validator(mode="after")
    def _check_tokens(self) -> Self:
        _check_kind("SLACK_BOT_TOKEN", self.bot_token, "xoxb-", "the Bot User OAuth Token")
        _check_kind("SLACK_APP_TOKEN", self.app_token, "xapp-", "an app-level token")
        can_listen = self.app_token or self.signing_secret
        if can_listen and not self.bot_token:
            raise ValueError("SLACK_BOT_TOKEN is missing, though other Slack settings are there")
        if self.bot_token and not can_listen:
            raise ValueError(
                "set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP"
            )
        return self


def _check_kind(variable: str, token: SecretStr | None, prefix: str, kind: str) -> None:
    if token and not re.fullmatch(prefix + "[!-~]+", token.get_secret_value()):
        raise ValueError(f"{variable} must be {kind}: one word that starts with {prefix}")
