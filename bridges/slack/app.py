"""The Bolt app, which routes what arrives by either transport."""

import logging
import re
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bridges.slack.intake import Intake
from bridges.slack.wire import Command, Identity, Invitation, Message, Press, Shortcut
from core.ports.bridge import Closed, Gone
from core.workers import log_failure

_ANYTHING = re.compile(".*")
SHORTCUT_ID = "keep_an_eye"
CLOSURES = {
    "channel_archive": Closed("the channel was archived"),
    "channel_deleted": Gone("the channel was deleted"),
    "channel_left": Closed("the app was removed from the channel"),
    "group_archive": Closed("the channel was archived"),
    "group_deleted": Gone("the channel was deleted"),
    "group_left": Closed("the app was removed from the channel"),
}

# Below this level Bolt logs whole requests, and gives needless warnings about unused tokens.
_bolt_log = logging.getLogger(f"{__name__}.bolt")
_bolt_log.setLevel(logging.ERROR)


def build_app(intake: Intake, bot: Identity, client: AsyncWebClient) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        # Bolt's default would call Slack at the first event, and acknowledge that even on failure.
        return AuthorizeResult(
            enterprise_id=None,
            team_id=None,
            bot_user_id=bot.user_id,
            bot_id=bot.bot_id,
            bot_token=client.token,
        )

    app = AsyncApp(
        name="checkback",
        logger=_bolt_log,
        client=client,
        authorize=authorize,
        process_before_response=True,  # acknowledge only what has been stored
        request_verification_enabled=False,  # the webhook checks before anything is parsed
    )

    # Bolt still answers with 500, so the event is not acknowledged.
    @app.error
    async def on_error(error: Exception) -> None:
        log_failure("Storing an event from Slack", error)

    @app.message_shortcut(SHORTCUT_ID)
    async def on_shortcut(body: dict[str, Any], ack: AsyncAck) -> None:
        await intake.shortcut(Shortcut.model_validate(body))
        await ack()

    # Any command name matches, so that an app whose command was renamed works too.
    @app.command(_ANYTHING)
    async def on_command(body: dict[str, Any], ack: AsyncAck) -> None:
        await intake.command(Command.model_validate(body))
        await ack()

    @app.action(_ANYTHING)
    async def on_press(body: dict[str, Any], ack: AsyncAck) -> None:
        await intake.press(Press.model_validate(body))
        await ack()

    # Every event is handled, since Slack repeats one that no listener acknowledges.
    @app.event(_ANYTHING)
    async def on_event(event: dict[str, Any]) -> None:
        await _route(event, intake)

    return app


async def _route(event: dict[str, Any], intake: Intake) -> None:
    match event:
        case {"type": "message", "subtype": "message_deleted"}:
            message = event.get("previous_message") or {"ts": event["deleted_ts"]}
            await intake.deleted(event["channel"], Message.model_validate(message))
        case {"type": "message", "subtype": "message_changed"}:
            before = (event.get("previous_message") or {}).get("text")
            await intake.changed(event["channel"], Message.model_validate(event["message"]), before)
        case {"type": "message" | "app_mention"}:
            await intake.message(event["channel"], Message.model_validate(event))
        case {"type": "channel_id_changed"}:
            await intake.channel_id_changed(event["old_channel_id"], event["new_channel_id"])
        case {"type": "member_joined_channel"}:
            await intake.member_joined(Invitation.model_validate(event))
        case {"type": "app_home_opened", "tab": "home"}:
            await intake.home_opened(event["user"])
        case {"type": kind} if kind in CLOSURES:
            await intake.closed(event["channel"], CLOSURES[kind])
