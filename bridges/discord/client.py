"""discord.py's client, set up to ping nobody and to talk to the configured addresses."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from http import HTTPStatus

import aiohttp
import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from bridges.discord.errors import calling, from_reply, rate_limited, token_refused
from bridges.discord.settings import DiscordSettings
from bridges.errors import seconds_in
from core.ports.bridge import OutcomeUnknown, RetryAfter

# A socket that carries nothing for this long is replaced. Heartbeats are answered every 41 s.
SILENCE_SECONDS = 60.0
# The SDK waits this long for one more server before it is ready. A server that arrives later starts
# another round of catching up.
_SERVERS_SECONDS = 0.2
_AUTHENTICATION_FAILED = 4004

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    read_message_history=True,
    attach_files=True,
)

# The SDK warns that the libraries for voice calls are missing. Voice notes do not need them.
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

    @property
    def invitation(self) -> str:
        """The link that adds the bot to a server."""
        assert self.application_id, "not signed in"
        return discord.utils.oauth_url(
            self.application_id, permissions=PERMISSIONS, scopes=("bot", "applications.commands")
        )

    async def sign_in(self) -> None:
        # The SDK has no option for either address, so they are set for the whole process.
        Route.BASE = self._settings.api_url
        DiscordWebSocket.DEFAULT_GATEWAY = URL(self._settings.gateway_url)
        async with calling():
            await self.login(self._settings.token)

    async def close(self) -> None:
        # All callers await one task of the SDK's, so cancelling one would cancel them all.
        await asyncio.shield(super().close())

    async def stay_connected(self) -> None:
        """Hold the gateway open. Raises `PrivilegedIntentsRequired` or a `DeliveryError`."""
        connecting = asyncio.create_task(self.connect())
        try:
            await asyncio.shield(connecting)
        except discord.ConnectionClosed as error:
            if error.code == _AUTHENTICATION_FAILED:
                raise token_refused() from None
            raise RetryAfter(f"Discord closed the gateway with code {error.code}") from None
        except AttributeError:
            # If its very first connection fails, the SDK raises this because it has no socket yet.
            if self.ws:
                raise
            where = URL(self._settings.gateway_url).host
            raise RetryAfter(f"Discord's gateway cannot be reached at {where}") from None
        finally:
            # On Python 3.11 the SDK's `wait_for` swallows a cancellation that meets a new socket.
            while connecting.cancel():
                await asyncio.wait([connecting], timeout=1)


class Rest:
    """A client for REST alone, which works while another node holds the gateway."""

    def __init__(self, settings: DiscordSettings) -> None:
        self._settings = settings
        self._client: Client | None = None
        self._signing_in = asyncio.Lock()

    @asynccontextmanager
    async def calling(self) -> AsyncIterator[Client]:
        async with self._signing_in:
            client = self._client = self._client or await self._sign_in()
        async with calling():
            yield client

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def _sign_in(self) -> Client:
        trace = aiohttp.TraceConfig()
        trace.on_request_end.append(_prevent_retry)
        async with AsyncExitStack() as on_failure:
            client = await on_failure.enter_async_context(Client(self._settings, trace=trace))
            try:
                await client.sign_in()
            except OutcomeUnknown as why:
                raise RetryAfter(str(why)) from None  # nothing has been posted yet
            on_failure.pop_all()
        return client


async def _prevent_retry(
    session: aiohttp.ClientSession, context: object, call: aiohttp.TraceRequestEndParams
) -> None:
    """Raise before the SDK sees a reply that it would sleep on and retry: the outbox does that."""
    reply = call.response
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
        reply.close()
        waits = [reply.headers.get(name) for name in ("Retry-After", "X-RateLimit-Reset-After")]
        raise rate_limited(max(filter(None, map(seconds_in, waits)), default=None))
    if reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        reply.close()
        raise from_reply(reply.status)
