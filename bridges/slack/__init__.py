"""Slack, by Socket Mode or signed HTTP."""

from collections.abc import Sequence
from typing import Any

from bridges.platform import ChatBridge, Finding, Platform
from bridges.slack import setup
from bridges.slack.settings import SlackSettings
from core.clock import Clock


def _bridge(settings: SlackSettings, clock: Clock) -> ChatBridge[Any]:
    from bridges.slack.bridge import SlackBridge

    return SlackBridge(settings, clock)


async def _diagnose(settings: SlackSettings, _running: bool) -> Sequence[Finding]:
    from bridges.slack.doctor import diagnose

    return await diagnose(settings)


PLATFORM = Platform(
    name="slack",
    title="Slack",
    settings=SlackSettings,
    bridge=_bridge,
    diagnose=_diagnose,
    steps=setup.steps,
    questions=setup.QUESTIONS,
    last_steps=setup.last_steps,
    webhook_path=setup.WEBHOOK_PATH,
)
