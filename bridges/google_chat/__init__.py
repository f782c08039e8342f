"""Google Chat, as a classic app or a Workspace add-on, over HTTP or Pub/Sub."""

from collections.abc import Sequence
from typing import Any

from bridges.google_chat.settings import EVENTS_PATH, GoogleChatSettings
from bridges.google_chat.setup import QUESTIONS, last_steps, steps
from bridges.platform import ChatBridge, Finding, Platform
from core.clock import Clock


def _bridge(settings: GoogleChatSettings, clock: Clock) -> ChatBridge[Any]:
    from bridges.google_chat.bridge import GoogleChatBridge

    return GoogleChatBridge(settings, clock)


async def _diagnose(settings: GoogleChatSettings, running: bool) -> Sequence[Finding]:
    from bridges.google_chat.doctor import diagnose

    return await diagnose(settings, running)


PLATFORM = Platform(
    name="google_chat",
    title="Google Chat",
    settings=GoogleChatSettings,
    bridge=_bridge,
    diagnose=_diagnose,
    steps=steps,
    questions=QUESTIONS,
    last_steps=last_steps,
    webhook_path=EVENTS_PATH,
)
