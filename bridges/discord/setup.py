"""What `checkback setup discord` asks and `checkback doctor` checks. Importing it loads no SDK."""

from collections.abc import Sequence

from bridges.discord.settings import DiscordSettings
from bridges.platform import Finding, Question

QUESTIONS = (Question("DISCORD_BOT_TOKEN", "Bot token"),)


def steps() -> Sequence[str]:
    return (
        "Open https://discord.com/developers/applications and choose New Application.",
        "On its Bot page, turn on Message Content Intent and save.",
        "On the same page, choose Reset Token and copy the token.",
    )


async def last_steps(settings: DiscordSettings) -> Sequence[str]:
    from bridges.discord import doctor

    return (f"Add the bot to your server: {await doctor.invitation(settings)}",)


async def diagnose(settings: DiscordSettings, running: bool) -> Sequence[Finding]:
    """Discord lets a bot hold several sessions, so no check disturbs a running Checkback."""
    from bridges.discord import doctor

    return await doctor.examine(settings)
