"""Telegram, by long polling or a webhook."""

from collections.abc import Sequence
from typing import Any

from bridges.platform import ChatBridge, Finding, Platform
from bridges.telegram import setup
from bridges.telegram.settings import WEBHOOK_PATH, TelegramSettings
from core.clock import Clock


def _bridge(settings: TelegramSettings, clock: Clock) -> ChatBridge[Any]:
    from bridges.telegram.bridge import TelegramBridge

    return TelegramBridge(settings, clock)


async def _diagnose(settings: TelegramSettings, running: bool) -> Sequence[Finding]:
    from bridges.telegram.doctor import diagnose

    return await diagnose(settings, running)


PLATFORM = Platform(
    name="telegram",
    title="Telegram",
    settings=TelegramSettings,
    bridge=_bridge,
    diagnose=_diagnose,
    steps=setup.steps,
    questions=setup.QUESTIONS,
    last_steps=setup.last_steps,
    webhook_path=WEBHOOK_PATH,
)
