"""Slack, by Socket Mode or signed HTTP."""

from bridges.platform import Platform, lazy
from bridges.slack import settings, setup

PLATFORM = Platform(
    name="slack",
    title="Slack",
    settings=settings.SlackSettings,
    bridge=lazy("bridges.slack.bridge:SlackBridge"),
    diagnose=lazy("bridges.slack.doctor:diagnose"),
    steps=setup.steps,
    questions=setup.QUESTIONS,
    last_steps=setup.last_steps,
    webhook_path=settings.WEBHOOK_PATH,
)
