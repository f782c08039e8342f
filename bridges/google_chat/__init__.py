"""Google Chat, as a classic app or a Workspace add-on, over HTTP or Pub/Sub."""

from bridges.google_chat import settings, setup
from bridges.platform import Platform, lazy

PLATFORM = Platform(
    name="google_chat",
    title="Google Chat",
    settings=settings.GoogleChatSettings,
    bridge=lazy("bridges.google_chat.bridge:GoogleChatBridge"),
    diagnose=lazy("bridges.google_chat.doctor:diagnose"),
    steps=setup.steps,
    questions=setup.QUESTIONS,
    last_steps=setup.last_steps,
    webhook_path=settings.WEBHOOK_PATH,
)
