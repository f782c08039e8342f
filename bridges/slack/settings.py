"""The `SLACK_*` variables."""

from typing import Self

from pydantic import SecretStr, field_validator, model_validator
from pydantic_settings import SettingsConfigDict

from bridges.platform import PlatformSettings
from bridges.validation import checked_secret, checked_url

WEBHOOK_PATH = "/slack/events"
_API_URL = "https://slack.com/api/"


class SlackSettings(PlatformSettings):
    model_config = SettingsConfigDict(env_prefix="SLACK_")

    bot_token: SecretStr | None = None
    app_token: SecretStr | None = None  # chooses Socket Mode
    signing_secret: SecretStr | None = None  # opens the webhook
    api_url: str = _API_URL

    @property
    def configured(self) -> bool:
        return self.bot_token is not None

    @field_validator("bot_token")
    @classmethod
    def _a_bot_token(cls, token: SecretStr | None) -> SecretStr | None:
        wanted = "the Bot User OAuth Token: one word that starts with xoxb-"
        return checked_secret("SLACK_BOT_TOKEN", token, "xoxb-[!-~]+", wanted)

    @field_validator("app_token")
    @classmethod
    def _an_app_token(cls, token: SecretStr | None) -> SecretStr | None:
        wanted = "an app-level token: one word that starts with xapp-"
        return checked_secret("SLACK_APP_TOKEN", token, "xapp-[!-~]+", wanted)

    @field_validator("api_url")
    @classmethod
    def _an_api(cls, url: str) -> str:
        return checked_url("SLACK_API_URL", url, _API_URL).rstrip("/") + "/"

    @model_validator(mode="after")
    def _a_way_to_listen(self) -> Self:
        can_listen = self.app_token or self.signing_secret
        if can_listen and not self.bot_token:
            raise ValueError("SLACK_BOT_TOKEN is missing, though other Slack settings are there")
        if self.bot_token and not can_listen:
            raise ValueError(
                "set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP"
            )
        return self
