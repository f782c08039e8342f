"""Events by Pub/Sub pull, for a host with no public address."""

import asyncio
import logging
from base64 import b64decode
from contextlib import suppress
from datetime import UTC, datetime
from typing import NoReturn

from pydantic import AliasPath, Field

from bridges.google_chat.client import Client
from bridges.google_chat.errors import DeadlineExceeded
from bridges.google_chat.intake import Intake
from bridges.google_chat.wire import Event, Wire
from core.clock import Clock
from core.ports.bridge import Closed, DeliveryError, Inbox, RetryAfter

log = logging.getLogger(__name__)

SILENCE_SECONDS = 120.0  # Pub/Sub ends an idle pull by itself, so a longer one is a dead one
_IDLE_SECONDS = 0.25  # Pub/Sub may answer at once with nothing, again and again
_BATCH = 50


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
            await self._store(backlog, inbox, intake)
        inbox.ready()
        while True:
            if deliveries := await self._pull(wait=True):
                await self._store(deliveries, inbox, intake)
            else:
                await self._clock.sleep(_IDLE_SECONDS)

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

    async def _store(self, deliveries: list[_Delivery], inbox: Inbox, intake: Intake) -> None:
        ids = [delivery.ack_id for delivery in deliveries]
        for stored, delivery in enumerate(deliveries):
            try:
                if event := _read(delivery):
                    await intake.take(event, inbox)
            except Exception:
                with suppress(DeliveryError):
                    await self._answer_for("acknowledge", ids[:stored])
                    # Handed back at once, or newer messages would overtake them.
                    await self._answer_for("modifyAckDeadline", ids[stored:], ackDeadlineSeconds=0)
                raise
        await self._answer_for("acknowledge", ids)

    async def _answer_for(self, verb: str, ids: list[str], **fields: int) -> None:
        if ids:
            body = {"ackIds": ids, **fields}
            await self._client.call(
                f"projects.subscriptions.{verb}", subscription=self._name, body=body
            )


def _read(delivery: _Delivery) -> Event | None:
    try:
        return Event.model_validate_json(b64decode(delivery.data, altchars="-_"))
    except ValueError as error:
        # It is acknowledged all the same: it would be no more readable the next time.
        log.warning("Dropped a Pub/Sub message that is not a Chat event: %s", error)
        return None
