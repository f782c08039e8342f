"""The engine's `Bridge` for Google Chat."""

import asyncio
import re
from collections.abc import Sequence
from typing import final

from aiohttp import web

from bridges.answers import Answers
from bridges.google_chat.client import Client
from bridges.google_chat.connection import Subscription
from bridges.google_chat.history import HISTORY_SCOPE, History
from bridges.google_chat.intake import Intake
from bridges.google_chat.places import place_in
from bridges.google_chat.posting import Poster
from bridges.google_chat.render import Part, render
from bridges.google_chat.settings import GoogleChatSettings
from bridges.google_chat.webhook import Webhook
from bridges.google_chat.wire import Space
from bridges.platform import ChatBridge
from bridges.revocation import watch_token
from core.clock import Clock
from core.ports.bridge import (
    BadRequest,
    Closed,
    DeliveryError,
    Inbox,
    Place,
    Post,
    Quote,
    Sent,
    Window,
)

# A space takes a write a second. Some are left over for the answers to presses and commands.
_WINDOWS = (Window(3, 3), Window(50, 60), Window(2900, 60, per_channel=False))

_PERSON = re.compile(r"(?:users/)?([0-9]+)")
_SPACE = re.compile(r"(?:spaces/)?(?P<space>[\w-]+)(?:/threads/(?P<thread>[\w-]+))?", re.ASCII)
_LINK = re.compile(
    r"https://chat\.google\.com/(?:room|dm)/(?P<space>[\w-]+)(?:/(?P<thread>[\w-]+))?(?:[/?].*)?",
    re.ASCII,
)


@final
class GoogleChatBridge(ChatBridge[Part]):
    address_hint = "@Checkback"
    deletion_leaves_a_mark = True
    can_write_first = True

    def __init__(self, settings: GoogleChatSettings, clock: Clock) -> None:
        self._clock = clock
        self._client = Client("chat", settings)
        self._subscription = (
            Subscription(Client("pubsub", settings), settings.subscription, clock)
            if settings.subscription
            else None
        )
        topic = self._subscription.topic if self._subscription else None
        self._poster = Poster(self._client, topic, settings.endpoint_url)
        self._history = (
            History(Client("chat", settings, HISTORY_SCOPE)) if settings.read_threads else None
        )
        self._answers = Answers(clock, keyed=True)
        self._intake = Intake(self._client, self._poster, self._answers)
        self._webhook = Webhook(settings, clock, self._intake)

    def windows(self, place: Place) -> Sequence[Window]:
        return _WINDOWS

    async def listen(self, inbox: Inbox) -> None:
        # The webhook stays open if this raises. Taking events needs no key, and Google may not send
        # them again.
        self._webhook.open(inbox)
        try:
            if self._subscription:
                await self._subscription.listen(inbox, self._intake)
            await self._client.sign_in()
            self._webhook.report_ready()
            await watch_token(self._client.sign_in, self._clock)
        except DeliveryError as error:
            inbox.trouble(str(error))
            raise
        except asyncio.CancelledError:
            self._webhook.close()
            raise

    async def webhook(self, request: web.Request) -> web.StreamResponse:
        return await self._webhook.answer(request)

    def render(self, post: Post) -> Sequence[Part]:
        return render(post)

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        return await self._poster.send(place, part, key)

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        await self._poster.edit(place, ref, part)

    async def delete(self, place: Place, ref: str) -> None:
        await self._poster.delete(place, ref)

    async def show_working(self, place: Place) -> None:
        """Chat gives an app no typing indicator and no reactions: the progress message must do."""

    async def history(self, place: Place, after: float | None, most: int) -> Sequence[Quote] | None:
        return await self._history.read(place, after, most) if self._history else None

    async def locate(self, target: str) -> Place:
        try:
            if person := _PERSON.fullmatch(target.strip()):
                found = await self._client.call(
                    "spaces.findDirectMessage", name=f"users/{person[1]}"
                )
                return place_in(Space.model_validate(found | {"singleUserBotDm": True}))
            if chat := _SPACE.fullmatch(target.strip()) or _LINK.fullmatch(target.strip()):
                name = f"spaces/{chat['space']}"
                space = Space.model_validate(await self._client.call("spaces.get", name=name))
                return place_in(space, f"{name}/threads/{chat['thread']}" if chat["thread"] else "")
        except Closed as refusal:
            raise BadRequest(
                f"Checkback is in no chat with {target}: add it there, or message it first. "
                f"{refusal}"
            ) from None
        raise BadRequest(f"{target!r} is not spaces/ID, users/NUMBER or a link in Google Chat")

    async def close(self) -> None:
        self._webhook.close()
        await self._answers.aclose()
