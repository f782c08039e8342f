"""Slack behind the engine's seam."""

import asyncio
import logging
import re
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier

from bridges.slack.address import Address, new_place, place_at
from bridges.slack.api import SlackApi
from bridges.slack.app import build_app
from bridges.slack.connection import SocketMode
from bridges.slack.errors import MessageDeleted, ThreadDeleted
from bridges.slack.intake import Intake
from bridges.slack.people import People
from bridges.slack.render import Part, render
from bridges.slack.settings import SlackSettings
from bridges.slack.tasks import Tasks
from bridges.slack.wire import Message
from bridges.slack.working import WorkingMarks
from core.clock import Clock
from core.seams.bridge import (
    BadRequest,
    DeliveryError,
    Inbox,
    OutcomeUnknown,
    Place,
    Post,
    RetryAfter,
    Sent,
    Window,
)

log = logging.getLogger(__name__)

# Slack takes about one post a second in a channel, and lets short bursts pass.
_WINDOWS = (Window(10, 5.0), Window(60, 60.0))
_CLOCK_SKEW = 300  # between this machine and Slack
_EMPTIED_ROOT = Post("", footer="Continued in the thread")


class SlackBridge:
    address_hint = ""

    def __init__(self, settings: SlackSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._api = SlackApi(settings)
        self._tasks = Tasks()
        self._people = People(self._api, clock)
        self._marks = WorkingMarks(self._api, clock, self._tasks)
        self._app: AsyncApp | None = None  # while listening

    def windows(self, place: Place) -> Sequence[Window]:
        return _WINDOWS

    async def listen(self, inbox: Inbox) -> None:
        try:
            bot = await self._api.identity()
            intake = Intake(
                inbox, bot, self._api, self._people, self._marks, self._tasks, self._clock
            )
            app = build_app(intake, bot, self._api.client)
            if self._settings.app_token:
                await SocketMode(self._api, app, intake, inbox, self._clock).run()
            places = await intake.fall_behind()
            self._app = app
            await intake.catch_up(places)
            inbox.ready("HTTP")
            await asyncio.Event().wait()
        except DeliveryError as error:
            inbox.trouble(str(error))
            raise
        finally:
            self._app = None

    async def webhook(self, request: web.Request) -> web.StreamResponse:
        secret = self._settings.signing_secret
        if secret is None or self._settings.app_token:
            return web.Response(status=404, text="Slack's events arrive by Socket Mode here.")
        verifier = SignatureVerifier(secret.get_secret_value())
        if not verifier.is_valid_request(await request.read(), request.headers):
            log.warning("Refused a request: it is stale, or not signed with SLACK_SIGNING_SECRET")
            return web.Response(status=401, text="The signature is missing, wrong or too old.")
        if self._app is None:
            return web.Response(status=503, text="Not connected to Slack yet.")
        reply = await self._app.async_dispatch(await to_bolt_request(request))
        return await to_aiohttp_response(reply)

    def render(self, post: Post) -> Sequence[Part]:
        return render(post)

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        at = Address.of(place)
        earlier = None if unsure_since is None else await self._find(at, key, unsure_since)
        message = earlier or await self._api.post(at, part, key)
        if at.thread and not message.thread_ts:
            await self._remove_stray(at.channel, message)
        self._marks.answered(place)
        return Sent(message.ts, place_at(at.channel, message.ts).address if at.unopened else None)

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        with suppress(MessageDeleted):
            await self._api.update(place.channel, ref, part)

    async def delete(self, place: Place, ref: str) -> None:
        if ref == Address.of(place).thread:
            # A progress message can open a thread, which would be lost with it.
            await self.edit(place, ref, render(_EMPTIED_ROOT)[0])
            return
        with suppress(MessageDeleted):
            await self._api.delete(place.channel, ref)

    async def show_working(self, place: Place) -> None:
        self._marks.show(place)

    async def locate(self, target: str) -> Place:
        if not re.fullmatch(r"[CDGUW][A-Z0-9]+", target):
            raise BadRequest(f"{target!r} is not the id of a Slack channel (C…) or person (U…)")
        if target[0] in "UW":
            target = await self._api.open_direct(target)
        elif not await self._api.is_member(target):
            raise BadRequest(f"the app is not in the Slack channel {target}: /invite it there")
        return new_place(target, uuid.uuid4().hex)

    async def close(self) -> None:
        self._people.close()
        await self._tasks.aclose()
        await self._api.aclose()

    async def _find(self, at: Address, key: str, since: float) -> Message | None:
        """The message that an earlier try left, known by the key in its metadata."""

        async def search(within: Address) -> Message | None:
            messages = await self._api.messages(within, f"{max(since - _CLOCK_SKEW, 0):.6f}")
            return next((m for m in messages if m.metadata.event_payload.get("key") == key), None)

        try:
            return await search(at)
        except ThreadDeleted:
            if stray := await search(Address(at.channel)):
                await self._remove_stray(at.channel, stray)
            raise

    async def _remove_stray(self, channel: str, stray: Message) -> NoReturn:
        """Slack takes a reply to a deleted root without complaint, and shows it in the channel."""
        try:
            with suppress(MessageDeleted):
                await self._api.delete(channel, stray.ts)
        except (RetryAfter, OutcomeUnknown) as error:
            # The next try then looks for the stray before it posts.
            raise OutcomeUnknown(f"a post is left outside its deleted thread: {error}") from None
        raise ThreadDeleted
