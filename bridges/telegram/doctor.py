"""What `checkback doctor` asks of Telegram."""

from collections.abc import Sequence

from telegram import User, WebhookInfo

from bridges.platform import Finding
from bridges.telegram.client import connected
from bridges.telegram.connection import PRIVACY_MODE
from bridges.telegram.errors import UpdatesConflict
from bridges.telegram.settings import WEBHOOK_PATH, TelegramSettings
from bridges.telegram.webhook import webhook_failure
from core.ports.bridge import DeliveryError, TokenRefused

PROBE_SECONDS = 3  # time for a poller that ours has displaced to come back

_ONE_PROGRAM = "Stop the other program, or give each a bot of its own with /newbot in @BotFather."


async def diagnose(settings: TelegramSettings, running: bool) -> Sequence[Finding]:
    findings: list[Finding] = []
    try:
        async with connected(settings) as client:
            findings += _account(await client.get_me())
            webhook = await client.get_webhook_info()
            if settings.webhook_url:
                findings.append(_own_webhook(webhook, settings.webhook_url, running))
            elif webhook.url:
                findings.append(_other_webhook(running))
            elif not running:
                # Without an offset this confirms nothing, so no message is lost to it.
                await client.poll(None, PROBE_SECONDS)
                findings.append(Finding("no other program was seen polling with this token"))
    except DeliveryError as error:
        findings.append(Finding(str(error), _fix(error)))
    return findings


def _fix(error: DeliveryError) -> str:
    match error:
        case TokenRefused():
            return "Send /token to @BotFather, and put its answer in TELEGRAM_BOT_TOKEN."
        case UpdatesConflict():
            return _ONE_PROGRAM
    return "Check this machine's network and proxy, and TELEGRAM_API_URL if you have set it."


def _account(me: User) -> list[Finding]:
    findings = [Finding(f"signed in as {me.name}")]
    if not me.can_join_groups:
        findings.append(Finding("groups are turned off for it (/setjoingroups in @BotFather)"))
    elif not me.can_read_all_group_messages:
        fix = (
            f"Send /setprivacy to @BotFather, pick {me.name} and choose Disable. "
            "Then remove the bot from each group and add it again."
        )
        findings.append(Finding(PRIVACY_MODE, fix))
    return findings


def _own_webhook(webhook: WebhookInfo, url: str, running: bool) -> Finding:
    if not running:
        return Finding("the webhook is registered when Checkback starts")
    if webhook.url != url:
        return Finding("Telegram's webhook is not TELEGRAM_WEBHOOK_URL", _ONE_PROGRAM)
    if failure := webhook_failure(webhook):
        return Finding(failure, f"Have that address reach {WEBHOOK_PATH} on Checkback's port.")
    return Finding("the webhook is registered, and Telegram reports no undelivered updates")


def _other_webhook(running: bool) -> Finding:
    if running:
        return Finding("another program has set a webhook with this token", _ONE_PROGRAM)
    return Finding("a webhook is set for this bot; Checkback removes it when it starts polling")
