"""Sending, editing and deleting messages. A ref is the message's name."""

import logging
import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from bridges.fallback import with_fallback
from bridges.google_chat.client import Client, Json
from bridges.google_chat.errors import AlreadyExists, Forbidden, NotFound
from bridges.google_chat.places import opens_thread, thread_of
from bridges.google_chat.plain import without_buttons, without_sections
from bridges.google_chat.render import Part
from bridges.google_chat.wire import Message
from core.ports.bridge import BadRequest, Closed, Gone, Place, Sent

log = logging.getLogger(__name__)

_ANY_FUNCTION = "checkback"
_SILENTLY = {"createMessageNotificationOptions_notificationType": "NOTIFICATION_TYPE_SILENT"}


class Poster:
    def __init__(
        self, client: Client, topic: Callable[[], Awaitable[str]] | None, url: str
    ) -> None:
        """Events arrive by the Pub/Sub `topic`, or else at `url` if that is known."""
        self._client = client
        self._topic = topic
        self._function = None if topic else url or _ANY_FUNCTION
        self._never_silent: set[tuple[str, bool]] = set()

    async def send(self, place: Place, part: Part, key: str, viewer: str | None = None) -> Sent:
        """Post `part` once, however often this is called with `key`; to `viewer` alone, if any."""
        send = partial(self._send, place, key, viewer)
        return await with_fallback(send, part, without_sections, without_buttons)

    async def edit(self, place: Place, name: str, part: Part) -> None:
        edit = partial(self._edit, place, name)
        await with_fallback(edit, part, without_sections, without_buttons)

    async def delete(self, place: Place, name: str) -> None:
        await self._change(place, "delete", name=name)

    async def _send(self, place: Place, key: str, viewer: str | None, part: Part) -> Sent:
        unique = uuid.uuid5(uuid.NAMESPACE_URL, f"checkback:{place.channel}:{key}")
        # Google does not say how long it remembers a request's id. A message's id is for good.
        message_id = f"client-{unique}"
        body = await self._body(part)
        request = {"body": body, "requestId": str(unique), "messageId": message_id}
        if thread := thread_of(place):
            body["thread"] = {"name": thread}
            request["messageReplyOption"] = "REPLY_MESSAGE_OR_FAIL"
        if viewer:
            body["privateMessageViewer"] = {"name": viewer}
        # A silent message can neither start a thread nor answer one.
        silent = not (part.notifies or thread or opens_thread(place))
        try:
            created = await self._post(place, request, silent=silent)
        except AlreadyExists:
            created = {"name": f"{place.channel}/messages/{message_id}"}
        except NotFound:
            if not thread:
                raise
            # This raises if the space is out of reach. Otherwise only the thread is missing.
            await self._client.call("spaces.get", name=place.channel)
            raise Gone("the Google Chat thread was deleted") from None
        message = Message.model_validate(created)
        if not opens_thread(place):
            return Sent(message.name)
        if not message.thread:  # the answer to a repeat may be a bare name
            found = await self._client.call("spaces.messages.get", name=message.name)
            message = Message.model_validate(found)
        return Sent(message.name, message.thread)

    async def _edit(self, place: Place, name: str, part: Part) -> None:
        # A field that is in the mask and not in the body is cleared: that is how buttons go.
        body = await self._body(part)
        await self._change(place, "patch", name=name, body=body, updateMask="text,cards_v2")

    async def _post(self, place: Place, request: Json, silent: bool) -> Json:
        async def create(**options: Any) -> Json:
            return await self._client.call(
                "spaces.messages.create", parent=place.channel, **request, **options
            )

        body = request["body"]
        kind = (place.channel, "privateMessageViewer" in body)
        if not silent or kind in self._never_silent:
            return await create()
        try:
            return await create(**_SILENTLY)
        except AlreadyExists:
            raise
        except (BadRequest, Closed) as refusal:
            # Google may refuse a silent post in places that it does not document, so the post is
            # sent again with a notification.
            created = await create()
            log.info("Some posts in %s cannot be silent: %s", place.channel, refusal)
            self._never_silent.add(kind)
            return created

    async def _change(self, place: Place, verb: str, **arguments: Any) -> None:
        try:
            await self._client.call(f"spaces.messages.{verb}", **arguments)
        except NotFound:
            pass
        except Forbidden:
            # Either the message is deleted, which is no error, or this raises as well.
            await self._client.call("spaces.get", name=place.channel)

    async def _body(self, part: Part) -> Json:
        return part.message(await self._button_function() if part.buttons else "")

    async def _button_function(self) -> str:
        """An add-on's button must name where events go: its URL or its topic.

        A classic app's may name anything. It is never learnt from an event, since a post may be
        due before the first one arrives.
        """
        if self._function is None and self._topic:
            try:
                self._function = await self._topic()
            except Closed as refusal:
                log.warning("An add-on's buttons will not work; see checkback doctor: %s", refusal)
                self._function = _ANY_FUNCTION
        return self._function or _ANY_FUNCTION
