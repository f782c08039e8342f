"""discord.py's client, set up to ping nobody and to talk to the configured addresses."""

import aiohttp
import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from bridges.discord.errors import TokenRefused, calling
from bridges.discord.settings import DiscordSettings
from core.seams.bridge import RetryAfter

# A socket that carries nothing for this long is replaced. Heartbeats are answered every 41 s.
SILENCE_SECONDS = 60.0
# The SDK waits this long for one more server before it is ready. A later one is caught up alone.
_SERVERS_SECONDS = 0.2
_AUTHENTICATION_FAILED = 4004

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    read_message_history=True,
)

# Voice notes are plain attachments, so the libraries for voice calls are not missing.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class Client(discord.Client):
    def __init__(
        self,
        settings: DiscordSettings,
        *,
        message_content: bool = False,
        trace: aiohttp.TraceConfig | None = None,
    ) -> None:
        super().__init__(
            intents=discord.Intents(
                guilds=True, guild_messages=True, dm_messages=True, message_content=message_content
            ),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=30,
            heartbeat_timeout=SILENCE_SECONDS,
            guild_ready_timeout=_SERVERS_SECONDS,
            http_trace=trace or aiohttp.TraceConfig(),
        )
        self._settings = settings

    @property
    def me(self) -> discord.ClientUser:
        assert self.user, "not signed in"
        return self.user

    async def sign_in(self) -> None:
        # The SDK has no option for either address; both are the whole process's.
        Route.BASE = self._settings.api_url
        DiscordWebSocket.DEFAULT_GATEWAY = URL(self._settings.gateway_url)
        async with calling():
            await self.login(self._settings.token)

    async def stay_connected(self) -> None:
        """Hold the gateway open. Raises `PrivilegedIntentsRequired` or a `DeliveryError`."""
        try:
            await self.connect()
        except discord.ConnectionClosed as error:
            if error.code == _AUTHENTICATION_FAILED:
                raise TokenRefused from None
            raise RetryAfter(f"Discord closed the gateway with code {error.code}") from None
        except AttributeError:
            # When its very first connection fails, the SDK trips over the socket it never had.
            if self.ws:
                raise
            where = URL(self._settings.gateway_url).host
            raise RetryAfter(f"Discord's gateway cannot be reached at {where}") from None
