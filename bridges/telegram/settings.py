"""The `TELEGRAM_*` variables."""

from typing import Self
from urllib.parse import urlsplit

from pydantic import SecretStr, field_validator, model_validator
from pydantic_settings import SettingsConfigDict

from bridges.platform import PlatformSettings
from bridges.validation import checked_secret, checked_url

WEBHOOK_PATH = "/telegram/webhook"
_CLOUD = "https://api.telegram.org"
_WEBHOOK_PORTS = (None, 443, 80, 88, 8443)


class TelegramSettings(PlatformSettings):
    model_config = SettingsConfigDict(env_prefix="TELEGRAM_")

    bot_token: SecretStr | None = None
    api_url: str = _CLOUD
    webhook_url: str | None = None
    webhook_secret: SecretStr | None = None

    @property
    def configured(self) -> bool:
        return self.bot_token is not None

    @property
    def single_connection(self) -> bool:
        return self.webhook_url is None

    @field_validator("bot_token")
    @classmethod
    def _a_bot_token(cls, token: SecretStr | None) -> SecretStr | None:
        pattern, wanted = r"[0-9]+:[\w-]+", "the whole token, such as 123456:ABC-def"
        # A token copied out of an API address begins with "bot".
        return checked_secret("TELEGRAM_BOT_TOKEN", token, pattern, wanted, pasted_after="bot")

    @field_validator("api_url")
    @classmethod
    def _a_server_root(cls, url: str) -> str:
        return checked_url("TELEGRAM_API_URL", url, _CLOUD).rstrip("/").removesuffix("/bot")

    @field_validator("webhook_url")
    @classmethod
    def _a_webhook(cls, url: str | None) -> str | None:
        if url is None:
            return None
        checked_url("TELEGRAM_WEBHOOK_URL", url, "https://example.com")
        return url if urlsplit(url).path.strip("/") else url.rstrip("/") + WEBHOOK_PATH

    @field_validator("webhook_secret")
    @classmethod
    def _a_secret(cls, secret: SecretStr | None) -> SecretStr | None:
        wanted = "16 to 256 letters, digits, _ or -"
        return checked_secret("TELEGRAM_WEBHOOK_SECRET", secret, r"[\w-]{16,256}", wanted)

    @model_validator(mode="after")
    def _a_whole_webhook(self) -> Self:
        if self.webhook_url is None:
            if self.webhook_secret:
                raise ValueError("TELEGRAM_WEBHOOK_SECRET needs TELEGRAM_WEBHOOK_URL as well")
            return self
        if not self.bot_token:
            raise ValueError("TELEGRAM_WEBHOOK_URL needs TELEGRAM_BOT_TOKEN as well")
        if not self.webhook_secret:
            raise ValueError("TELEGRAM_WEBHOOK_URL needs TELEGRAM_WEBHOOK_SECRET as well")
        # A Bot API server of one's own calls any address.
        url = urlsplit(self.webhook_url)
        if self.api_url == _CLOUD and (url.scheme != "https" or url.port not in _WEBHOOK_PORTS):
            raise ValueError("TELEGRAM_WEBHOOK_URL must be https, on port 443, 80, 88 or 8443")
        return self
