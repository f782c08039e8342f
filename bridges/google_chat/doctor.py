"""What `checkback doctor` asks of Google Chat."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import aiohttp

from bridges.google_chat.client import Client
from bridges.google_chat.connection import Subscription
from bridges.google_chat.errors import ProjectNotSetUp
from bridges.google_chat.history import HISTORY_SCOPE
from bridges.google_chat.settings import WEBHOOK_PATH, GoogleChatSettings
from bridges.google_chat.setup import CONSOLE, WITHOUT_A_KEY
from bridges.google_chat.webhook import CHALLENGE
from bridges.platform import Finding
from core.clock import Clock
from core.ports.bridge import Closed, DeliveryError, TokenRefused

_NEW_KEY = (
    "Make a JSON key for the service account, and set GOOGLE_CHAT_CREDENTIALS to its path. "
    f"{WITHOUT_A_KEY}"
)
_NETWORK = "Check this machine's network and GOOGLE_CHAT_API_URL, then try again."
_SAME_URL = (
    f"Give the console and GOOGLE_CHAT_AUDIENCE the same https URL, leading to {WEBHOOK_PATH} "
    "on Checkback's port."
)


async def diagnose(settings: GoogleChatSettings, running: bool) -> Sequence[Finding]:
    chat = Client("chat", settings)
    try:
        account = await chat.sign_in()
    except DeliveryError as error:
        return [Finding(str(error), _NEW_KEY if isinstance(error, TokenRefused) else _NETWORK)]
    findings = [Finding(f"Signed in as {account}"), await _check_app(chat)]
    if settings.read_threads:
        findings.append(await _check_history(chat, settings))
    if settings.subscription:
        findings.append(await _check_subscription(settings, account))
    elif settings.endpoint_url:
        findings.append(await _check_endpoint(settings.endpoint_url, running))
    else:
        findings.append(
            Finding(
                f"Events must be for project number {settings.audience}. Only Google's first event "
                "can confirm it: if that is refused, checkback status gives the right number."
            )
        )
    return findings


async def _check_app(chat: Client) -> Finding:
    try:
        listed = await chat.call("spaces.list", pageSize=1)
    except TokenRefused as error:
        return Finding(str(error), _NEW_KEY)
    except (ProjectNotSetUp, Closed) as error:
        return Finding(str(error), f"Enable the Chat API and save the app's details at {CONSOLE}")
    except DeliveryError as error:
        return Finding(str(error), _NETWORK)
    return Finding(
        "The Chat app is set up" + ("" if listed.get("spaces") else ", and in no chat yet")
    )


async def _check_history(chat: Client, settings: GoogleChatSettings) -> Finding:
    try:
        listed = await chat.call("spaces.list", pageSize=1, filter='spaceType = "SPACE"')
        if not listed.get("spaces"):
            return Finding("Whether threads can be read will show once the app is in a space")
        reader = Client("chat", settings, HISTORY_SCOPE)
        await reader.call("spaces.messages.list", parent=listed["spaces"][0]["name"], pageSize=1)
    except (Closed, ProjectNotSetUp, TokenRefused) as error:
        return Finding(
            f"Threads cannot be read: {error}",
            f"Have an administrator approve {HISTORY_SCOPE}, or unset GOOGLE_CHAT_READ_THREADS.",
        )
    except DeliveryError as error:
        return Finding(str(error), _NETWORK)
    return Finding("The app may read threads")


async def _check_subscription(settings: GoogleChatSettings, account: str) -> Finding:
    name = settings.subscription
    subscription = Subscription(Client("pubsub", settings), name, Clock())
    grant = (
        f"gcloud pubsub subscriptions add-iam-policy-binding {name} "
        f"--member=serviceAccount:{account} --role=roles/pubsub."
    )
    try:
        if not await subscription.can_pull():
            return Finding(
                f"{name} does not exist, or {account} may not pull from it",
                f"Check GOOGLE_CHAT_SUBSCRIPTION, then run: {grant}subscriber",
            )
        topic = await subscription.topic()
    except Closed:
        return Finding(
            "The subscription's topic cannot be read, and an add-on's buttons must name it",
            f"Run this, then restart Checkback: {grant}viewer",
        )
    except ProjectNotSetUp as error:
        return Finding(str(error), "Run: gcloud services enable pubsub.googleapis.com")
    except DeliveryError as error:
        return Finding(str(error), _NETWORK)
    return Finding(f"Events are pulled from {name}; the console must name the topic {topic}")


async def _check_endpoint(url: str, running: bool) -> Finding:
    parts = urlsplit(url)
    if parts.scheme != "https" and parts.hostname not in ("127.0.0.1", "localhost", "::1"):
        return Finding(f"The audience {url} is wrong: Google calls only https URLs", _SAME_URL)
    if not running:
        if not parts.path.endswith(WEBHOOK_PATH):
            return Finding(f"The audience {url} does not end in {WEBHOOK_PATH}", _SAME_URL)
        return Finding(f"Events must be for {url}")
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as session,
            session.post(url, json={}, allow_redirects=False) as reply,
        ):
            if reply.headers.get("WWW-Authenticate") == CHALLENGE:
                return Finding(f"{url} reaches Checkback, which refuses unsigned requests")
            outcome = f"HTTP {reply.status}"
    except (aiohttp.ClientError, TimeoutError) as error:
        outcome = type(error).__name__
    return Finding(f"The audience {url} does not lead to Checkback ({outcome})", _SAME_URL)
