"""Telegram, by long polling or a webhook."""

from bridges.platform import Platform, lazy
from bridges.telegram import settings, setup

PLATFORM = Platform(
    name="telegram",
    title="Telegram",
    settings=settings.TelegramSettings,
    bridge=lazy("bridges.telegram.bridge:TelegramBridge"),
    diagnose=lazy("bridges.telegram.doctor:diagnose"),
    steps=setup.steps,
    questions=setup.QUESTIONS,
    last_steps=setup.last_steps,
    webhook_path=settings.WEBHOOK_PATH,
)
