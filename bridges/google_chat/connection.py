"""Events by Pub/Sub pull, for a host with no public address."""

import asyncio
import logging
from base64 import b64decode
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from typing import NoReturn

from pydantic import AliasPath, Field

from bridges.google_chat.client import Client
from bridges.google_chat.errors import DeadlineExceeded
from bridges.google_chat.intake import Intake
from bridges.google_chat.places import place_in
from bridges.google_chat.wire import Event, Wire
from bridges.tasks import Tasks
from core.clock import Clock
from core.ports.bridge import Closed, DeliveryError, Inbox, RetryAfter

log = logging.getLogger(__name__)

SILENCE_SECONDS = 120.0  # Pub/Sub ends an idle pull by itself, so a longer one is a dead one
_IDLE_SECONDS = 0.25  # Pub/Sub may answer at once with nothing, again and again
_BATCH = 50
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30.0

_Store = Callable[[], Awaitable[None]]


class _Delivery(Wire):
    ack_id: str
    data: str = Field("", validation_alias=AliasPath("message", "data"))
    published: datetime = Field(
        datetime.min.replace(tzinfo=UTC), validation_alias=AliasPath("message", "publishTime")
    )


class Subscription:
    def __init__(self, client: Client, name: str, clock: Clock) -> None:
        self._client = client
        self._name = name
        self._clock = clock
        # These outlive a failed pull, or newer events would overtake the ones in hand.
        self._tasks = Tasks()
        self._ack_ids: dict[str, str] = {}  # of the events in hand, by their data
        self._last: dict[str, asyncio.Event] = {}  # set when a chat's last event is stored

    async def topic(self) -> str:
        found = await self._client.call("projects.subscriptions.get", subscription=self._name)
        return str(found["topic"])

    async def can_pull(self) -> bool:
        """Asked without pulling, which would keep events from the running service."""
        try:
            granted = await self._client.call(
                "projects.subscriptions.testIamPermissions",
                resource=self._name,
                body={"permissions": ["pubsub.subscriptions.consume"]},
            )
        except Closed:
            return False
        return bool(granted.get("permissions"))

    async def listen(self, inbox: Inbox, intake: Intake) -> NoReturn:
        while backlog := await self._pull(wait=False):
            self._queue(backlog, inbox, intake)
        readiness = asyncio.create_task(_report_ready(inbox, list(self._last.values())))
        try:
            while True:
                if deliveries := await self._pull(wait=True):
                    self._queue(deliveries, inbox, intake)
                else:
                    await self._clock.sleep(_IDLE_SECONDS)
        finally:
            readiness.cancel()

    async def aclose(self) -> None:
        """Let go of the events in hand, which Pub/Sub then delivers again."""
        await self._tasks.aclose()
        self._ack_ids.clear()
        self._last.clear()

    async def _pull(self, wait: bool) -> list[_Delivery]:
        pull = asyncio.create_task(
            self._client.call(
                "projects.subscriptions.pull",
                within=SILENCE_SECONDS + 5,
                subscription=self._name,
                body={"maxMessages": _BATCH, "returnImmediately": not wait},
            )
        )
        answered = asyncio.Event()
        pull.add_done_callback(lambda _: answered.set())
        try:
            if not await self._clock.wait(answered, SILENCE_SECONDS):
                raise RetryAfter(f"Pub/Sub has been silent for {SILENCE_SECONDS:g} s")
            received = pull.result().get("receivedMessages", ())
        except DeadlineExceeded:
            return []
        finally:
            pull.cancel()
        return sorted(map(_Delivery.model_validate, received), key=lambda each: each.published)

    def _queue(self, deliveries: list[_Delivery], inbox: Inbox, intake: Intake) -> None:
        """Each chat's events keep their order, and a slow download holds up no other chat."""
        for delivery in deliveries:
            repeated = delivery.data in self._ack_ids  # its lease ran out
            self._ack_ids[delivery.data] = delivery.ack_id
            if not repeated:
                event = _read(delivery)
                chat = _chat_of(event) if event else ""
                earlier, self._last[chat] = self._last.get(chat), asyncio.Event()
                store = partial(intake.take, event, inbox) if event else None
                self._tasks.start(self._take(delivery.data, store, chat, earlier, self._last[chat]))

    async def _take(
        self,
        data: str,
        store: _Store | None,
        chat: str,
        earlier: asyncio.Event | None,
        done: asyncio.Event,
    ) -> None:
        if earlier:
            await earlier.wait()
        if store:
            await self._keep_trying(store)
        try:
            await self._client.call(
                "projects.subscriptions.acknowledge",
                subscription=self._name,
                body={"ackIds": [self._ack_ids.pop(data)]},
            )
        except DeliveryError as error:
            log.warning("A stored event was not acknowledged, and will come again: %s", error)
        done.set()
        if self._last[chat] is done:
            del self._last[chat]

    async def _keep_trying(self, store: _Store) -> None:
        """Handing an event back would not do: Pub/Sub keeps no order."""
        pause = _FIRST_PAUSE
        while True:
            try:
                return await store()
            except Exception:
                log.exception(
                    "A Google Chat event could not be stored; trying again in %g s", pause
                )
            await self._clock.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)


async def _report_ready(inbox: Inbox, backlog: list[asyncio.Event]) -> None:
    for stored in backlog:
        await stored.wait()
    inbox.ready()


def _chat_of(event: Event) -> str:
    message = event.message
    space = event.space or (message.space if message else None)
    return place_in(space, message.thread if message else "").address if space else ""


def _read(delivery: _Delivery) -> Event | None:
    try:
        return Event.model_validate_json(b64decode(delivery.data, altchars="-_"))
    except ValueError as error:
        # It is acknowledged all the same: it would be no more readable the next time.
        log.warning("Dropped a Pub/Sub message that is not a Chat event: %s", error)
        return None
