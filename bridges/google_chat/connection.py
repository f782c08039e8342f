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
from bridges.queues import ChannelQueues
from bridges.tasks import first_error_alone
from core.clock import Clock
from core.ports.bridge import Closed, DeliveryError, Inbox, RetryAfter

log = logging.getLogger(__name__)

SILENCE_SECONDS = 120.0  # Pub/Sub ends an idle pull by itself, so a longer one is a dead one
_IDLE_SECONDS = 0.25  # Pub/Sub may answer at once with nothing, again and again
_BATCH = 50
_FINISHING_SECONDS = 10.0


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

    async def topic(self) -> str:
        found = await self._client.call("projects.subscriptions.get", subscription=self._name)
        return str(found["topic"])

    async def can_pull(self) -> bool:
        """Whether the account may pull. A real pull would take events from the running service."""
        try:
            granted = await self._client.call(
                "projects.subscriptions.testIamPermissions",
                resource=self._name,
                body={"permissions": ["pubsub.subscriptions.consume"]},
            )
        except Closed:
            return False
        return bool(granted.get("permissions"))

    async def listen(self, inbox: Inbox, intake: Intake) -> None:
        with first_error_alone():
            async with asyncio.TaskGroup() as tasks:
                queues = ChannelQueues(tasks, self._clock)
                pulled = _PulledEvents(queues, partial(intake.take, inbox=inbox), self._acknowledge)
                await self._keep_pulling(pulled, inbox)

    async def _keep_pulling(self, pulled: "_PulledEvents", inbox: Inbox) -> NoReturn:
        readiness = None
        try:
            while backlog := await self._pull(wait=False):
                pulled.add(backlog)
            readiness = asyncio.create_task(_report_ready(inbox, pulled.unfinished))
            while True:
                if deliveries := await self._pull(wait=True):
                    pulled.add(deliveries)
                else:
                    await self._clock.sleep(_IDLE_SECONDS)
        except DeliveryError:
            # Finish storing first. An abandoned event is delivered again later, after newer ones.
            if unfinished := pulled.unfinished:
                await asyncio.wait(unfinished, timeout=_FINISHING_SECONDS)
            raise
        finally:
            if readiness:
                readiness.cancel()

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

    async def _acknowledge(self, ack_id: str) -> None:
        try:
            await self._client.call(
                "projects.subscriptions.acknowledge",
                subscription=self._name,
                body={"ackIds": [ack_id]},
            )
        except DeliveryError as error:
            log.warning("A stored event was not acknowledged, and will come again: %s", error)


class _PulledEvents:
    """Events to store. Each chat's keep their order, and a slow one holds up no other chat."""

    def __init__(
        self,
        queues: ChannelQueues,
        store: Callable[[Event], Awaitable[None]],
        acknowledge: Callable[[str], Awaitable[None]],
    ) -> None:
        self._queues = queues
        self._store = store
        self._acknowledge = acknowledge
        self._ack_ids: dict[str, str] = {}  # by the event's data
        self._work: set[asyncio.Task[None]] = set()

    @property
    def unfinished(self) -> set[asyncio.Task[None]]:
        return set(self._work)

    def add(self, deliveries: list[_Delivery]) -> None:
        for delivery in deliveries:
            repeated = delivery.data in self._ack_ids  # its lease ran out
            self._ack_ids[delivery.data] = delivery.ack_id
            if not repeated:
                event = _read(delivery)
                take = partial(self._take, delivery.data, event)
                task = self._queues.add(_chat_of(event) if event else "", take)
                self._work.add(task)
                task.add_done_callback(self._work.discard)

    async def _take(self, data: str, event: Event | None) -> None:
        if event:
            await self._store(event)
        await self._acknowledge(self._ack_ids.pop(data))


async def _report_ready(inbox: Inbox, backlog: set[asyncio.Task[None]]) -> None:
    if backlog:
        await asyncio.wait(backlog)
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
