"""The engine's `Bridge` for Slack."""

import asyncio
from collections.abc import Sequence
from typing import final

from aiohttp import web

from bridges.answers import Answers
from bridges.platform import ChatBridge
from bridges.revocation import watch_token
from bridges.slack.app import build_app
from bridges.slack.backlog import Backlog
from bridges.slack.client import Client
from bridges.slack.connection import Connection
from bridges.slack.directory import Directory
from bridges.slack.history import read_history
from bridges.slack.intake import Intake
from bridges.slack.locating import locate
from bridges.slack.places import Address
from bridges.slack.posting import Poster
from bridges.slack.render import Part, render
from bridges.slack.settings import SlackSettings
from bridges.slack.webhook import Webhook
from bridges.slack.wire import Identity
from bridges.slack.working import WorkingMarks
from bridges.tasks import Tasks, first_error_alone
from core.clock import Clock
from core.ports.bridge import Call, DeliveryError, Inbox, Place, Post, Quote, Sent, Window

# Slack limits each method by itself. It takes about one post a second in a channel, and lets short
# bursts pass. Its 50 edits a minute are for the whole workspace.
_WINDOWS = (
    Window(10, 5.0, only=Call.SEND),
    Window(60, 60.0, only=Call.SEND),
    Window(50, 60.0, per_channel=False, only=Call.EDIT),
)


@final
class SlackBridge(ChatBridge[Part]):
    address_hint = ""
    deletion_leaves_a_mark = False
    can_write_first = True

    def __init__(self, settings: SlackSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._client = Client(settings)
        self._tasks = Tasks()
        self._directory = Directory(self._client, clock)
        self._marks = WorkingMarks(self._client, clock, self._tasks)
        self._answers = Answers(clock)
        self._backlog = Backlog()
        self._poster = Poster(self._client)
        self._webhook = Webhook(settings)

    def windows(self, place: Place) -> Sequence[Window]:
        return _WINDOWS

    async def listen(self, inbox: Inbox) -> None:
        try:
            await self._listen(inbox, await self._client.identity())
        except DeliveryError as error:
            inbox.trouble(str(error))
            raise

    async def _listen(self, inbox: Inbox, bot: Identity) -> None:
        intake = Intake(
            inbox, bot, self._client, self._directory, self._marks, self._answers, self._backlog
        )
        app = build_app(intake, bot, self._client.sdk)
        with first_error_alone():
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(watch_token(self._client.identity, self._clock))
                if self._settings.app_token:
                    await Connection(self._client, app, intake, inbox, self._clock).listen()
                else:
                    await self._webhook.listen(app, intake, inbox)

    async def webhook(self, request: web.Request) -> web.StreamResponse:
        return await self._webhook.answer(request)

    def render(self, post: Post) -> Sequence[Part]:
        return render(post)

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        sent = await self._poster.send(place, part, key, unsure_since)
        self._marks.answered(place)
        return sent

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        await self._poster.edit(place, ref, part)

    async def delete(self, place: Place, ref: str) -> None:
        await self._poster.delete(place, ref)

    async def show_working(self, place: Place) -> None:
        self._marks.show(place)

    async def history(self, place: Place, after: float | None, most: int) -> Sequence[Quote] | None:
        return await read_history(self._client, self._directory, Address.of(place), after, most)

    async def locate(self, target: str) -> Place:
        return await locate(self._client, target)

    async def close(self) -> None:
        self._directory.close()
        await self._answers.aclose()
        await self._tasks.aclose()
        await self._client.aclose()
