"""The chat platforms. Adding one takes its folder in `bridges/` and a line here."""

from collections.abc import Mapping
from typing import Any

from bridges import discord, google_chat, slack, telegram
from bridges.platform import Platform

PLATFORMS: Mapping[str, Platform[Any]] = {
    platform.name: platform
    for platform in (
        slack.PLATFORM,
        telegram.PLATFORM,
        discord.PLATFORM,
        google_chat.PLATFORM,
    )
}
