"""What `checkback setup discord` says and asks."""

from collections.abc import Sequence

from bridges.discord.settings import DiscordSettings
from bridges.platform import Question

QUESTIONS = (Question("DISCORD_BOT_TOKEN", "Bot token"),)


def steps() -> Sequence[str]:
    return (
        "Open https://discord.com/developers/applications and choose New Application.",
        "On its Bot page, turn on Message Content Intent and save.",
        "On the same page, choose Reset Token and copy the token.",
    )


async def last_steps(settings: DiscordSettings) -> Sequence[str]:
    from bridges.discord.client import Client

    async with Client(settings) as client:
        await client.sign_in()
        return (f"Add the bot to your server: {client.invitation}",)
