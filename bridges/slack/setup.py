"""What `checkback setup slack` says and asks."""

from collections.abc import Sequence
from urllib.parse import quote

from bridges.manifests import read_manifest
from bridges.platform import Question
from bridges.slack.settings import WEBHOOK_PATH, SlackSettings

QUESTIONS = (
    Question("SLACK_BOT_TOKEN", "Bot User OAuth Token (xoxb-…)"),
    Question("SLACK_APP_TOKEN", "App-level token (xapp-…; empty to use HTTP)", required=False),
    Question("SLACK_SIGNING_SECRET", "Signing secret (only for HTTP)", required=False),
)


def steps() -> Sequence[str]:
    lines = read_manifest("slack.yaml").splitlines()
    manifest = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    link = f"https://api.slack.com/apps?new_app=1&manifest_yaml={quote(manifest, safe='')}"
    return (
        f"Open this link, pick your workspace and create the app: {link}",
        "Under Install App, install it to the workspace and copy the Bot User OAuth Token.",
        "Under Basic Information > App-Level Tokens, generate one with connections:write.",
    )


async def last_steps(settings: SlackSettings) -> Sequence[str]:
    invite = "In each channel where Checkback should work, type /invite @Checkback."
    if settings.app_token:
        return (invite,)
    return (
        "Start Checkback and turn Socket Mode off in the app's settings. Then give "
        f"https://YOUR-HOST{WEBHOOK_PATH} as the request URL under Event Subscriptions, "
        "Interactivity and Slash Commands.",
        invite,
    )
