"""Discord's settings, the doctor's findings, and the manifest."""

import json

import pytest
from pydantic import ValidationError
from yarl import URL

from bridges.discord import PLATFORM
from bridges.discord.inbound import COMMAND
from bridges.manifests import read_manifest
from core.ports.bridge import RetryAfter
from tests.support.bridge import settings_from
from tests.support.discord import PERMISSIONS, TOKEN

MANIFEST = json.loads(read_manifest("discord.json"))


def settings(chat, **env):
    return settings_from(PLATFORM, chat.env("") | env)


async def faults(chat, **env):
    return [found for found in await PLATFORM.diagnose(settings(chat, **env), False) if found.fix]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DISCORD_BOT_TOKEN", "a-client-secret"),
        ("DISCORD_API_URL", "localhost/api"),
        ("DISCORD_GATEWAY_URL", "http://localhost"),
    ],
)
def test_a_wrong_setting_is_named_and_no_secret_is_quoted(chat, variable, value):
    with pytest.raises(ValidationError, match=variable) as caught:
        settings(chat, **{variable: value})
    assert "a-client-secret" not in str(caught.value)
    assert TOKEN not in str(caught.value)


def test_a_token_may_be_pasted_with_its_prefix(chat):
    assert settings(chat, DISCORD_BOT_TOKEN=f" Bot {TOKEN}\n").token == TOKEN
    assert not settings_from(PLATFORM, {}).configured


@pytest.mark.parametrize("invited", [True, False])
async def test_a_sound_bot_has_no_faults(chat, invited):
    chat.invited = invited
    assert await faults(chat) == []


async def test_the_doctor_names_each_fault_of_the_application(chat):
    chat.gateway.content_allowed = False
    chat.application = {"interactions_endpoint_url": "https://example.com"}
    chat.permissions &= ~(1 << 10 | 1 << 38)
    intent, endpoint, permissions = await faults(chat)
    assert "Turn on Message Content Intent" in intent.fix
    assert "Interactions Endpoint URL" in endpoint.text
    assert "Workshop the bot lacks View Channel, Send Messages In Threads" in permissions.text


async def test_a_refused_token_is_named_and_loses_no_post(chat, clock):
    (fault,) = await faults(chat, DISCORD_BOT_TOKEN="an.old.token")
    assert (fault.text, "Reset Token" in fault.fix) == ("Discord refused DISCORD_BOT_TOKEN", True)
    bridge = PLATFORM.bridge(settings(chat, DISCORD_BOT_TOKEN="an.old.token"), clock)
    with pytest.raises(RetryAfter, match="DISCORD_BOT_TOKEN"):
        await bridge.locate(chat.general.channel)


async def test_the_doctor_tells_the_gateway_from_the_api(chat):
    chat.gateway.reachable = False
    assert ["gateway cannot be reached" in fault.text for fault in await faults(chat)] == [True]
    chat.down = True
    assert ["HTTP 503" in fault.text for fault in await faults(chat)] == [True]


async def test_the_invitation_asks_for_what_the_manifest_lists(chat):
    (step,) = await PLATFORM.last_steps(settings(chat))
    query, listed = URL(step.split()[-1]).query, MANIFEST["install_params"]
    assert query["client_id"] == chat.bot.id
    assert query["scope"].split() == listed["scopes"]
    assert query["permissions"] == listed["permissions"] == str(PERMISSIONS)


async def test_the_manifest_lists_the_intents_and_the_command_in_use(chat, bot):
    bits = {"guilds": 0, "guild_messages": 9, "dm_messages": 12, "message_content": 15}
    assert chat.gateway.identified == [sum(1 << bits[name] for name in MANIFEST["intents"])]
    assert chat.api.commands == MANIFEST["commands"]
    assert [command["name"] for command in chat.api.commands] == [COMMAND]
