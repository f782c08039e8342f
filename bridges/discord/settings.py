"""The `DISCORD_*` variables."""

import re

from pydantic import SecretStr, field_validator
from pydantic_settings import SettingsConfigDict
from yarl import URL

from bridges.platform import PlatformSettings


class DiscordSettings(PlatformSettings):
    model_config = SettingsConfigDict(env_prefix="DISCORD_", hide_input_in_errors=True)

    bot_token: SecretStr | None = None
    api_url: str = "https://discord.com/api/v10"
    gateway_url: str = "wss://gateway.discord.gg/"

    @property
    def configured(self) -> bool:
        return self.bot_token is not None

    @property
    def single_connection(self) -> bool:
        # Every session gets every event, and an interaction can be answered only once.
        return True

    @property
    def token(self) -> str:
        return self.bot_token.get_secret_value() if self.bot_token else ""

    @field_validator("bot_token")
    @classmethod
    def _is_a_bot_token(cls, given: SecretStr | None) -> SecretStr | None:
        if given is None:
            return None
        token = given.get_secret_value().strip().removeprefix("Bot ")
        if not re.fullmatch(r"[\w-]+(\.[\w-]+){2}", token, re.ASCII):
            raise ValueError(
                "DISCORD_BOT_TOKEN must be the token from the application's Bot page, which has "
                "three parts joined by dots, and not its id, public key or client secret"
            )
        return SecretStr(token)

    @field_validator("api_url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        return _checked("DISCORD_API_URL", url, "http").rstrip("/")

    @field_validator("gateway_url")
    @classmethod
    def _is_a_websocket(cls, url: str) -> str:
        return _checked("DISCORD_GATEWAY_URL", url, "ws")


def _checked(variable: str, url: str, scheme: str) -> str:
    parsed = URL(url)
    if parsed.scheme not in (scheme, f"{scheme}s") or not parsed.host:
        raise ValueError(f"{variable} must be an address that starts {scheme}s:// or {scheme}://")
    return url
