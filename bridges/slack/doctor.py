"""What `checkback doctor` asks of Slack."""

from collections.abc import Sequence
from contextlib import aclosing

from bridges.platform import Finding
from bridges.slack.client import Client
from bridges.slack.settings import WEBHOOK_PATH, SlackSettings
from core.ports.bridge import DeliveryError, TokenRefused

SCOPES = {
    "app_mentions:read": "hear mentions",
    "channels:history": "hear replies in public channels",
    "channels:read": "notice losing a public channel",
    "chat:write": "post",
    "commands": "take /checkin and the message shortcut",
    "files:read": "read attached files",
    "files:write": "upload files, and says where they are instead",
    "groups:history": "hear replies in private channels",
    "groups:read": "notice losing a private channel",
    "im:history": "hear direct messages",
    "im:read": "tell its own direct chats from other people's",
    "im:write": "open a direct chat",
    "mpim:history": "hear replies in group messages",
    "mpim:read": "tell whether it is in a group message",
    "reactions:write": "show that it is working in a direct chat",
    "usergroups:read": "name the groups that a message mentions",
    "users:read": "read names and time zones",
}

_FIX_BOT_TOKEN = "Set SLACK_BOT_TOKEN to the Bot User OAuth Token under the app's Install App."
_FIX_APP_TOKEN = (
    "Under Basic Information > App-Level Tokens, generate one with connections:write "
    "and set SLACK_APP_TOKEN to it."
)


async def diagnose(settings: SlackSettings, running: bool) -> Sequence[Finding]:
    """No check opens a socket, so none disturbs a running Checkback."""
    async with aclosing(Client(settings)) as client:
        try:
            return [*await _check_bot(client), await _check_events(client, settings)]
        except DeliveryError as error:
            fix = f"Check the network, and that SLACK_API_URL ({settings.api_url}) is right."
            return [Finding(str(error), fix)]


async def _check_bot(client: Client) -> list[Finding]:
    try:
        bot = await client.identity()
    except TokenRefused as error:
        return [Finding(str(error), _FIX_BOT_TOKEN)]
    return [
        Finding(f"Signed in to {bot.team} as @{bot.user}"),
        *(
            Finding(
                f"The app lacks the scope {scope}, so it cannot {purpose}",
                f"Add {scope} under OAuth & Permissions > Bot Token Scopes, and reinstall the app.",
            )
            for scope, purpose in SCOPES.items()
            if bot.scopes is not None and scope not in bot.scopes
        ),
    ]


async def _check_events(client: Client, settings: SlackSettings) -> Finding:
    if not settings.app_token:
        return Finding(f"Events are taken at {WEBHOOK_PATH}; only Slack can try the signing secret")
    try:
        # The address is left unused: an open socket would take events from a running service.
        await client.socket_url()
    except TokenRefused as error:
        return Finding(str(error), _FIX_APP_TOKEN)
    return Finding("The app-level token can open a socket")
