"""Discord, on discord.py: threads, forum posts and direct messages."""

from bridges.discord import settings, setup
from bridges.platform import Platform, lazy

PLATFORM = Platform(
    name="discord",
    title="Discord",
    settings=settings.DiscordSettings,
    bridge=lazy("bridges.discord.bridge:DiscordBridge"),
    diagnose=lazy("bridges.discord.doctor:diagnose"),
    steps=setup.steps,
    questions=setup.QUESTIONS,
    last_steps=setup.last_steps,
)
