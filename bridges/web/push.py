"""The routes by which a device subscribes to Web Push."""

import asyncio
import base64
from typing import Annotated

from aiohttp import web
from pydantic import AfterValidator, Field
from yarl import URL

from bridges.web import push_key
from bridges.web.access import DEVICE
from bridges.web.site import SITE
from core.api import pushes
from core.api.forms import Form
from core.api.pushes import Subscription
from core.api.responses import Outcome
from core.errors import Refused
from core.model.context import Context
from core.model.views import View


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
    private_key = await push_key.signing_key(ctx)
    return PushKey(public_key=await asyncio.to_thread(push_key.public_half, private_key))


async def subscribe(request: web.Request, asked: NewSubscription) -> Outcome:
    """Push pings to this device."""
    subscription = Subscription(endpoint=asked.endpoint, keys=asked.keys.model_dump())
    await pushes.subscribe(request.app[SITE].ctx, _device(request), subscription)
    return Outcome()


async def unsubscribe(request: web.Request) -> Outcome:
    """Push nothing more to this device."""
    await pushes.subscribe(request.app[SITE].ctx, _device(request), None)
    return Outcome()


def _device(request: web.Request) -> str:
    if (device_id := request[DEVICE]) is None:
        raise Refused("Only a signed-in device can be pushed to.")
    return device_id
