"""Discord, on discord.py: threads, forum posts and direct messages."""

from typing import Any

from bridges.discord import setup
from bridges.discord.settings import DiscordSettings
from bridges.platform import ChatBridge, Platform
from core.clock import Clock


def _bridge(settings: DiscordSettings, clock: Clock) -> ChatBridge[Any]:
    from bridges.discord.bridge import DiscordBridge

    return DiscordBridge(settings, clock)


PLATFORM = Platform(
    name="discord",
    title="Discord",
    settings=DiscordSettings,
    bridge=_bridge,
    diagnose=setup.diagnose,
    steps=setup.steps,
    questions=setup.QUESTIONS,
    last_steps=setup.last_steps,
)
