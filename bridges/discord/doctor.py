"""What `checkback doctor` asks of Discord."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import discord

from bridges.discord.client import PERMISSIONS, Client
from bridges.discord.connection import MENTIONS_ONLY
from bridges.discord.settings import DiscordSettings
from bridges.platform import Finding
from core.ports.bridge import DeliveryError, RetryAfter, TokenRefused
from core.tasks import until_first

_GATEWAY_SECONDS = 20
_SERVER_SECONDS = 2
_PORTAL = "https://discord.com/developers/applications"


async def diagnose(settings: DiscordSettings, running: bool) -> Sequence[Finding]:
    """Discord lets a bot hold several sessions, so no check disturbs a running Checkback."""
    try:
        try:
            return await _examine(settings, message_content=True)
        except discord.PrivilegedIntentsRequired:
            return await _examine(settings, message_content=False)
    except TokenRefused as why:
        fix = (
            f"Choose Reset Token on the Bot page at {_PORTAL}, then run `checkback setup discord`."
        )
        return [Finding(str(why), fix)]
    except DeliveryError as why:
        return [Finding(str(why), "Check the network, DISCORD_API_URL and DISCORD_GATEWAY_URL.")]


async def _examine(settings: DiscordSettings, *, message_content: bool) -> list[Finding]:
    async with Client(settings, message_content=message_content) as client:
        await client.sign_in()
        await _visit_gateway(client)
        return [
            Finding(f"signed in as {client.me.name}, and the gateway answers"),
            *_application(client),
            *_servers(client),
        ]


async def _visit_gateway(client: Client) -> None:
    try:
        async with asyncio.timeout(_GATEWAY_SECONDS):
            await until_first(client.stay_connected(), _servers_arrived(client))
    except TimeoutError:
        raise RetryAfter("Discord's gateway did not answer") from None


async def _servers_arrived(client: Client) -> None:
    await client.wait_until_ready()
    with suppress(TimeoutError):
        while any(guild.unavailable for guild in client.guilds):
            await client.wait_for("guild_available", timeout=_SERVER_SECONDS)


def _application(client: Client) -> list[Finding]:
    page = f"{_PORTAL}/{client.application_id}"
    if client.intents.message_content:
        findings = [Finding("the Message Content intent is on")]
    else:
        fix = f"Turn on Message Content Intent at {page}/bot, then restart Checkback."
        findings = [Finding(MENTIONS_ONLY, fix)]
    if client.application and client.application.interactions_endpoint_url:
        fault = "commands and presses go to the application's Interactions Endpoint URL"
        findings.append(Finding(fault, f"Clear that field at {page}/information."))
    return findings


def _servers(client: Client) -> list[Finding]:
    if not client.guilds:
        # No fault: it is so for every new bot, which setup goes on to invite.
        return [Finding(f"the bot is in no server yet; invite it with {client.invitation}")]
    findings = []
    for guild in client.guilds:
        if guild.unavailable:
            findings.append(Finding(f"Discord says that server {guild.id} is unavailable"))
            continue
        missing = PERMISSIONS & ~guild.me.guild_permissions
        if names := [name.replace("_", " ").title() for name, lacks in missing if lacks]:
            # The SDK knows View Channel by an older name.
            listed = ", ".join(names).replace("Read Messages", "View Channel")
            fix = f"Grant that to its role, or invite it again: {client.invitation}"
            findings.append(Finding(f"in {guild.name} the bot lacks {listed}", fix))
        else:
            findings.append(Finding(f"in {guild.name} the bot has the permissions it needs"))
    return findings
