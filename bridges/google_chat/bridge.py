"""Google Chat, as the engine sees it."""

import asyncio
import logging
import re
from collections.abc import Sequence

from aiohttp import web

from bridges.google_chat.api import GoogleApi
from bridges.google_chat.connection import Subscription
from bridges.google_chat.events import Event, Space
from bridges.google_chat.inbound import translate
from bridges.google_chat.messages import Messages
from bridges.google_chat.places import place_in
from bridges.google_chat.render import Part, render
from bridges.google_chat.settings import GoogleChatSettings
from bridges.google_chat.webhook import Webhook
from core.clock import Clock
from core.seams.bridge import (
    BadRequest,
    DeliveryError,
    Gone,
    Inbox,
    Incoming,
    OutcomeUnknown,
    Place,
    Post,
    RetryAfter,
    Sent,
    Window,
)

log = logging.getLogger(__name__)

# A space takes a write a second. Some are left over for the answers to presses and commands.
_WINDOWS = (Window(3, 3), Window(50, 60), Window(2900, 60, per_channel=False))
_ANSWER_PAUSES = (1.0, 2.0, 4.0, 8.0)

_PERSON = re.compile(r"(?:users/)?([0-9]+)")
_SPACE = re.compile(r"(?:spaces/)?(?P<space>[\w-]+)(?P<thread>/threads/[\w-]+)?", re.ASCII)


class GoogleChatBridge:
    address_hint = "@Checkback"

    def __init__(self, settings: GoogleChatSettings, clock: Clock) -> None:
        self._clock = clock
        self._api = GoogleApi("chat", settings)
        self._subscription = (
            Subscription(GoogleApi("pubsub", settings), settings.subscription, clock)
            if settings.subscription
            else None
        )
        self._messages = Messages(self._api, self._subscription, settings.endpoint_url)
        self._webhook = Webhook(settings, clock, self._take)
        self._answers: set[asyncio.Task[None]] = set()

    def windows(self, place: Place) -> Sequence[Window]:
        return _WINDOWS

    async def listen(self, inbox: Inbox) -> None:
        # It stays open if this raises: taking events needs no key, and they may not come again.
        self._webhook.open(inbox)
        try:
            if self._subscription:
                await self._subscription.listen(inbox, self._take)
            await self._api.sign_in()
            self._webhook.report_ready()
            await asyncio.Event().wait()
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
        return await self._messages.create(place, part, key)

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        await self._messages.replace(place, ref, part)

    async def delete(self, place: Place, ref: str) -> None:
        await self._messages.delete(place, ref)

    async def show_working(self, place: Place) -> None:
        """Chat gives an app no typing indicator and no reactions: the progress message must do."""

    async def locate(self, target: str) -> Place:
        try:
            if person := _PERSON.fullmatch(target.strip()):
                found = await self._api.call("spaces.findDirectMessage", name=f"users/{person[1]}")
                return place_in(Space.model_validate(found | {"singleUserBotDm": True}))
            if chat := _SPACE.fullmatch(target.strip()):
                name = f"spaces/{chat['space']}"
                space = Space.model_validate(await self._api.call("spaces.get", name=name))
                return place_in(space, name + chat["thread"] if chat["thread"] else "")
        except Gone as refusal:
            raise BadRequest(
                f"Checkback is in no chat with {target}: add it there, or message it first. "
                f"{refusal}"
            ) from None
        raise BadRequest(f"{target!r} is not spaces/ID, spaces/ID/threads/ID or users/NUMBER")

    async def close(self) -> None:
        self._webhook.close()
        for task in self._answers:
            task.cancel()
        await asyncio.gather(*self._answers, return_exceptions=True)

    async def _take(self, inbox: Inbox, event: Event) -> None:
        if event.kind == "REMOVED_FROM_SPACE" and event.space and event.space.name:
            await inbox.closed("Checkback was removed from the space", channel=event.space.name)
        elif heard := translate(event, self._api.download):
            incoming, place = heard
            if answer := await inbox.receive(incoming):
                task = asyncio.create_task(self._answer(incoming, place, answer))
                self._answers.add(task)
                task.add_done_callback(self._answers.discard)

    async def _answer(self, incoming: Incoming, place: Place, answer: str) -> None:
        """Posted, not put in the HTTP reply: Pub/Sub has none, and a reply has no request id."""
        pauses = iter(_ANSWER_PAUSES)
        parts = list(enumerate(render(Post(answer))))
        while parts:
            number, part = parts[0]
            try:
                key = f"answer {number} to {incoming.key}"
                await self._messages.create(place, part, key, viewer=incoming.sender.id)
                del parts[0]
            except DeliveryError as error:
                pause = next(pauses, None)
                if pause is None or not isinstance(error, RetryAfter | OutcomeUnknown):
                    log.warning("Could not answer %s: %s", incoming.sender.id, error)
                    return
                await self._clock.sleep(pause)
