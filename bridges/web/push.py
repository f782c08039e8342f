"""Web Push: a ping reaches each subscribed device, encrypted so that only it can read it."""

import asyncio
import base64
import json
import logging
import re
from http import HTTPStatus
from typing import Annotated

from aiohttp import web
from pydantic import AfterValidator, Field
from yarl import URL

from bridges.web.access import DEVICE
from bridges.web.site import SITE, Site
from core import wording
from core.api import pushes
from core.api.forms import Form
from core.api.operations import StorageError
from core.api.pushes import Owed, Subscription
from core.api.responses import Outcome
from core.errors import Refused
from core.model.context import Context
from core.model.views import MessageView, View
from core.ports.bridge import RetryAfter
from core.workers import Workers, log_failure

log = logging.getLogger(__name__)

_TIMEOUT = 10
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_MARKS = re.compile(r"\\([^\w\s]|_)|\*\*|`+")


def _push_service(endpoint: str) -> str:
    url = URL(endpoint)
    on_loopback = url.scheme == "http" and url.host in ("127.0.0.1", "::1", "localhost")
    if not (on_loopback or (url.scheme == "https" and url.host)):
        raise ValueError("it is not an https URL")
    return endpoint


def _on_the_curve(key: str) -> str:
    from cryptography.hazmat.primitives.asymmetric import ec

    ec.EllipticCurvePublicKey.from_encoded_point(
        ec.SECP256R1(), base64.urlsafe_b64decode(key + "==")
    )
    return key


class Keys(Form):
    p256dh: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{87}=?$"), AfterValidator(_on_the_curve)]
    auth: str = Field(pattern=r"^[A-Za-z0-9_-]{22}(==)?$")


class NewSubscription(Form):
    """What a browser's `PushSubscription.toJSON()` gives."""

    endpoint: Annotated[str, Field(max_length=4000), AfterValidator(_push_service)]
    keys: Keys
    expiration_time: float | None = Field(None, alias="expirationTime")


class PushKey(View):
    public_key: str


async def public_key(ctx: Context) -> PushKey:
    """Give the `applicationServerKey` to subscribe with."""
    return PushKey(public_key=await asyncio.to_thread(_public_half, await _signing_key(ctx)))


async def subscribe(request: web.Request, asked: NewSubscription) -> Outcome:
    """Push pings to this device."""
    subscription = Subscription(endpoint=asked.endpoint, keys=asked.keys.model_dump())
    await pushes.subscribe(request.app[SITE].ctx, _device(request), subscription)
    return Outcome()


async def unsubscribe(request: web.Request) -> Outcome:
    """Push nothing more to this device."""
    await pushes.subscribe(request.app[SITE].ctx, _device(request), None)
    return Outcome()


class Pusher:
    """Each device has its own worker, so a push service that is down holds up no other."""

    def __init__(self, site: Site) -> None:
        self._ctx = site.ctx
        self._devices: list[str] = []
        self._key = ""
        # Push services want to know whom they could turn to.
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
        self._key = self._key or await _signing_key(ctx)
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
    """Well within the 4 KB that every push service takes."""
    text = (message.glance.summary if message.glance else message.text)[:2000]
    shown = {
        "title": wording.shorten(title, 80) or "Checkback",
        "body": wording.shorten(_MARKS.sub(r"\1", _LINK.sub(r"\1", text)), 400),
        "conversation_id": message.conversation_id,
        "message_id": message.id,
    }
    return json.dumps(shown, ensure_ascii=False).encode(errors="replace")


def _device(request: web.Request) -> str:
    if (device_id := request[DEVICE]) is None:
        raise Refused("Only a signed-in device can be pushed to.")
    return device_id


async def _signing_key(ctx: Context) -> str:
    return await pushes.keep_key(ctx, await asyncio.to_thread(_new_key))


def _new_key() -> str:
    from cryptography.hazmat.primitives.asymmetric import ec

    number = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
    return _encoded(number.to_bytes(32))


def _public_half(private_key: str) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
    from py_vapid import Vapid

    key = Vapid.from_string(private_key).public_key
    return _encoded(key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


def _encoded(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()
