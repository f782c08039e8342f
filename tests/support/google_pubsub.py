"""One Pub/Sub subscription: long pulls, leases, acknowledgements and its two roles."""

import asyncio
import itertools
import time
from base64 import b64encode
from dataclasses import dataclass
from datetime import UTC, datetime

from tests.support.google_chat_auth import ApiError

TOPIC = "projects/example-project/topics/chat-events"
SUBSCRIPTION = "projects/example-project/subscriptions/checkback"
ACK_SECONDS = 2


@dataclass
class _Held:
    message: dict
    ack_ids: tuple = ()  # one for each delivery
    leased_until: float = 0.0


class PubSub:
    def __init__(self):
        self.unacknowledged = []
        self.roles = {"subscriber", "viewer"}
        self.pulls = 0  # how many have begun
        self.waiting = None  # the request of the pull that is open
        self.stalled = False  # open pulls get nothing, as over a dead connection
        self._ids = itertools.count()

    def publish(self, data):
        message = {"data": b64encode(data).decode(), "publishTime": datetime.now(UTC).isoformat()}
        self.unacknowledged.append(_Held(message))

    async def call(self, request, body):
        name, _, verb = request.path.removeprefix("/v1/").partition(":")
        allowed = name == SUBSCRIPTION and ("subscriber" if verb else "viewer") in self.roles
        if verb == "testIamPermissions":
            return body if allowed else {}
        if not allowed:
            raise ApiError(403, "User not authorized to perform this action.")
        if not verb:
            return {"name": name, "topic": TOPIC}
        if verb == "pull":
            return await self._pull(request, body)
        if verb != "acknowledge":
            raise ApiError(400, f"There is no method {verb}.")
        for held in [held for held in self.unacknowledged if {*held.ack_ids} & {*body["ackIds"]}]:
            self.unacknowledged.remove(held)
        return {}

    async def _pull(self, request, body):
        self.pulls += 1
        self.waiting = request
        while self.waiting is request and request.transport:
            now = time.monotonic()
            due = [held for held in self.unacknowledged if held.leased_until <= now]
            if due and not self.stalled:
                batch = due[: body["maxMessages"]]
                for held in batch:
                    held.ack_ids += (str(next(self._ids)),)
                    held.leased_until = now + ACK_SECONDS
                # Pub/Sub promises no order.
                received = [{"ackId": held.ack_ids[-1], "message": held.message} for held in batch]
                return {"receivedMessages": received[::-1]}
            if body.get("returnImmediately"):
                break
            await asyncio.sleep(0.01)
        return {}
