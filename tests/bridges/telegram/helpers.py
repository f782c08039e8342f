"""What several of Telegram's test modules use."""

from bridges.telegram import PLATFORM
from tests.support.bridge import settings_from
from tests.support.telegram import TOKEN, WEBHOOK_SECRET

WEBHOOK = {"TELEGRAM_WEBHOOK_URL": "https://bot.example", "TELEGRAM_WEBHOOK_SECRET": WEBHOOK_SECRET}


async def faults(chat, running=False, **env):
    findings = await PLATFORM.diagnose(settings_from(PLATFORM, chat.env("") | env), running)
    assert TOKEN not in str(findings)
    return [f"{finding.text}. {finding.fix}" for finding in findings if finding.fix]
