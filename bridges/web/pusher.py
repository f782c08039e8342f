"""Web Push: a ping reaches each subscribed device, encrypted so that only it can read it."""

import asyncio
import json
import logging
from http import HTTPStatus

from bridges.web import push_key
from bridges.web.site import Site
from core import wording
from core.api import pushes
from core.api.operations import StorageError
from core.api.pushes import Owed, Subscription
from core.model.views import MessageView
from core.parsing.plain_text import plain_text
from core.ports.bridge import RetryAfter
from core.workers import Workers, log_failure

log = logging.getLogger(__name__)

_TIMEOUT = 10


class Pusher:
    """Each device has its own worker, so a push service that is down holds up no other."""

    def __init__(self, site: Site) -> None:
        self._ctx = site.ctx
        self._devices: list[str] = []
        self._key = ""
        # Push services require a contact address from every sender.
        public = site.public_url
        self._contact = f"https://{public.raw_host}" if public else "mailto:checkback@example.com"

    async def run(self) -> None:
        ctx, signals = self._ctx, self._ctx.db.signals
        async with Workers("Push to", ctx.clock, self._catch_up) as workers:

            def wake_all(_: str) -> None:
                for device_id in self._devices:
                    workers.wake(device_id)

            with signals.calling("events", wake_all), signals.watching("preferences") as changed:
                while True:
                    changed.clear()
                    try:
                        self._devices = list(await pushes.subscribers(ctx))
                    except StorageError as error:
                        log_failure("Reading the push subscriptions", error)
                        await ctx.clock.sleep(5)
                        continue
                    wake_all("")
                    await changed.wait()

    async def _catch_up(self, device_id: str) -> None:
        ctx = self._ctx
        while owed := await pushes.next_owed(ctx, device_id):
            if owed.message is None:
                await pushes.release(ctx, device_id, owed.seq)
            elif await pushes.claim(ctx, device_id, owed):
                await self._push(device_id, owed, _notification(owed.title, owed.message))
            else:
                await ctx.clock.sleep(1)

    async def _push(self, device_id: str, owed: Owed, data: bytes) -> None:
        ctx = self._ctx
        self._key = self._key or await push_key.signing_key(ctx)
        cursor = owed.after
        try:
            status = await asyncio.to_thread(self._send, owed.subscription, data)
            if status is None or status >= 500 or status == HTTPStatus.TOO_MANY_REQUESTS:
                raise RetryAfter(f"its push service gave {status or 'no answer'}")
            cursor = owed.seq
        finally:
            await pushes.release(ctx, device_id, cursor)
        if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            await pushes.drop(ctx, device_id, owed.subscription)
        elif status >= 300:
            log.warning("The push service of %s refused a push with %d", device_id, status)

    def _send(self, subscription: Subscription, data: bytes) -> int | None:
        from pywebpush import WebPushException, webpush

        try:
            response = webpush(
                subscription.model_dump(),
                data,
                vapid_private_key=self._key,
                vapid_claims={"sub": self._contact},
                ttl=pushes.WORTH_SENDING,
                timeout=_TIMEOUT,
                headers={"Urgency": "high"},
            )
        except WebPushException as error:
            if error.response is None:
                raise
            response = error.response
        except OSError:  # its text would hold the endpoint, which is a secret
            return None
        return int(response.status_code)


def _notification(title: str, message: MessageView) -> bytes:
    """The body of a push. It stays well within the 4 KB that every push service takes."""
    text = (message.glance.summary if message.glance else message.text)[:2000]
    shown = {
        "title": wording.shorten(title, 80) or "Checkback",
        "body": wording.shorten(plain_text(text), 400),
        "conversation_id": message.conversation_id,
        "message_id": message.id,
    }
    return json.dumps(shown, ensure_ascii=False).encode(errors="replace")
