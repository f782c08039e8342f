"""The `DISCORD_*` variables."""

from pydantic import SecretStr, field_validator
from pydantic_settings import SettingsConfigDict

from bridges.platform import PlatformSettings
from bridges.validation import checked_secret, checked_url, revealed

_API_URL = "https://discord.com/api/v10"
_GATEWAY_URL = "wss://gateway.discord.gg/"


class DiscordSettings(PlatformSettings):
    model_config = SettingsConfigDict(env_prefix="DISCORD_")

    bot_token: SecretStr | None = None
    api_url: str = _API_URL
    gateway_url: str = _GATEWAY_URL

    @property
    def configured(self) -> bool:
        return self.bot_token is not None

    @property
    def single_connection(self) -> bool:
        # Every session gets every event, and an interaction can be answered only once.
        return True

    @property
    def token(self) -> str:
        return revealed(self.bot_token)

    @field_validator("bot_token")
    @classmethod
    def _a_bot_token(cls, token: SecretStr | None) -> SecretStr | None:
        pattern = r"[\w-]+(\.[\w-]+){2}"
        wanted = (
            "the token from the application's Bot page, which has three parts joined by dots, "
            "and not its id, public key or client secret"
        )
        return checked_secret("DISCORD_BOT_TOKEN", token, pattern, wanted, pasted_after="Bot ")

    @field_validator("api_url")
    @classmethod
    def _an_api(cls, url: str) -> str:
        return checked_url("DISCORD_API_URL", url, _API_URL).rstrip("/")

    @field_validator("gateway_url")
    @classmethod
    def _a_gateway(cls, url: str) -> str:
        return checked_url("DISCORD_GATEWAY_URL", url, _GATEWAY_URL, scheme="ws")
