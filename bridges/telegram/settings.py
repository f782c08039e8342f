"""The TELEGRAM_ variables."""

import re
from typing import Self
from urllib.parse import urlsplit

from pydantic import SecretStr, field_validator, model_validator
from pydantic_settings import SettingsConfigDict

from bridges.platform import PlatformSettings

WEBHOOK_PATH = "/telegram/webhook"
_CLOUD = "https://api.telegram.org"
_WEBHOOK_PORTS = ("", "443", "80", "88", "8443")
_URL = re.compile(r"https?://(\[[\da-fA-F:]+\]|[\w.-]+)(:\d{1,5})?(/\S*)?")


class TelegramSettings(PlatformSettings):
    model_config = SettingsConfigDict(env_prefix="TELEGRAM_", hide_input_in_errors=True)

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
    def _a_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        # A token copied out of an API address begins with "bot".
        value = token.get_secret_value().strip().removeprefix("bot")
        if not re.fullmatch(r"[0-9]+:[A-Za-z0-9_-]+", value):
            raise ValueError("TELEGRAM_BOT_TOKEN must be the whole token, such as 123456:ABC-def")
        return SecretStr(value)

    @field_validator("api_url")
    @classmethod
    def _a_server_root(cls, url: str) -> str:
        if not _URL.fullmatch(url):
            raise ValueError(f"TELEGRAM_API_URL must be a server's root, such as {_CLOUD}")
        return url.rstrip("/").removesuffix("/bot")

    @field_validator("webhook_url")
    @classmethod
    def _a_webhook(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if not _URL.fullmatch(url):
            raise ValueError("TELEGRAM_WEBHOOK_URL must be an address such as https://example.com")
        return url if urlsplit(url).path.strip("/") else url.rstrip("/") + WEBHOOK_PATH

    @field_validator("webhook_secret")
    @classmethod
    def _a_secret(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret and not re.fullmatch(r"[A-Za-z0-9_-]{16,256}", secret.get_secret_value()):
            raise ValueError("TELEGRAM_WEBHOOK_SECRET must be 16 to 256 letters, digits, _ or -")
        return secret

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
        port = url.netloc.rpartition("]")[2].partition(":")[2]
        if self.api_url == _CLOUD and (url.scheme != "https" or port not in _WEBHOOK_PORTS):
            raise ValueError("TELEGRAM_WEBHOOK_URL must be https, on port 443, 80, 88 or 8443")
        return self
