"""What `checkback setup telegram` says and asks."""

from collections.abc import Sequence

from bridges.platform import Question
from bridges.telegram.settings import TelegramSettings

QUESTIONS = (Question("TELEGRAM_BOT_TOKEN", "The token from BotFather"),)


def steps() -> Sequence[str]:
    return (
        "Open https://t.me/BotFather and send /newbot. Choose a name, then a username that ends "
        "in 'bot'. BotFather answers with the token.",
        "Send /setprivacy, pick the bot and choose Disable, so that it hears 'stop checking' in "
        "groups.",
    )


async def last_steps(settings: TelegramSettings) -> Sequence[str]:
    from bridges.telegram.client import connected

    async with connected(settings) as client:
        me = await client.get_me()
    return (
        f"Open {me.link} and press Start.",
        f"To use the bot in a group, add it there: {me.link}?startgroup=true",
    )
