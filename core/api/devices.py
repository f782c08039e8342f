"""Signed-in browsers, and the one-time links that sign them in. Only hashes are stored."""

import hashlib
import secrets
from dataclasses import dataclass

from pydantic import Field
from sqlmodel import col, delete, select, update

from core.api.forms import Form, Outcome
from core.api.operations import reads, writes
from core.errors import NotFound
from core.model.context import Context
from core.model.views import Moment, View
from storage.columns import new_id
from storage.tables import Device
from storage.transaction import Transaction

LINK_LASTS = 3600
_SEEN_EVERY = 3600  # so that a request seldom costs a write

_SIGNED_IN = col(Device.link_expires_at).is_(None)


class DeviceView(View):
    id: str
    name: str
    pushes: bool
    created_at: Moment
    seen_at: Moment


class Devices(View):
    devices: list[DeviceView]


class SignIn(Form):
    code: str = Field(max_length=200)
    name: str = Field("", max_length=200)


@dataclass(frozen=True, slots=True)
class Code:
    secret: str
    expires_at: float


@dataclass(frozen=True, slots=True)
class Admission:
    device_id: str
    secret: str


@writes
def mint(ctx: Context, tx: Transaction) -> Code:
    now = ctx.clock.now()
    tx.session.exec(delete(Device).where(col(Device.link_expires_at) <= now))
    code = Code(secrets.token_urlsafe(24), now + LINK_LASTS)
    link = Device(id=new_id("d"), secret_hash=_hashed(code.secret), created_at=now, seen_at=now)
    tx.add(link).link_expires_at = code.expires_at
    return code


@writes
def admit(ctx: Context, tx: Transaction, asked: SignIn) -> Admission | None:
    """Trade a link's code for the secret of a cookie, once."""
    now = ctx.clock.now()
    unused = (Device.secret_hash == _hashed(asked.code.strip()), col(Device.link_expires_at) > now)
    device = tx.first(select(Device).where(*unused).with_for_update())
    if device is None:
        return None
    secret = secrets.token_urlsafe(32)
    device.secret_hash, device.link_expires_at, device.name = _hashed(secret), None, asked.name
    device.created_at = device.seen_at = now
    _announce(ctx, tx)
    return Admission(device.id, secret)


async def recognise(ctx: Context, secret: str) -> str | None:
    """The id of the device whose cookie this is."""
    known = select(Device).where(Device.secret_hash == _hashed(secret), _SIGNED_IN)
    device = await ctx.db.read(lambda tx: tx.first(known))
    if device is None:
        return None
    if (now := ctx.clock.now()) - device.seen_at > _SEEN_EVERY:
        seen = update(Device).where(col(Device.id) == device.id).values(seen_at=now)
        await ctx.db.write(lambda tx: tx.session.exec(seen))
    return device.id


@reads
def listed(_: Context, tx: Transaction) -> Devices:
    """List the signed-in devices."""
    found = tx.all(select(Device).where(_SIGNED_IN).order_by(col(Device.created_at)))
    return Devices(devices=[DeviceView(**d.model_dump(), pushes=bool(d.push)) for d in found])


@writes
def revoke(ctx: Context, tx: Transaction, device_id: str) -> Outcome:
    """Sign a device out, and end its streams."""
    if not tx.session.exec(delete(Device).where(col(Device.id) == device_id)).rowcount:
        raise NotFound(f"There is no device {device_id}.")
    _announce(ctx, tx)
    return Outcome(message="The device is signed out.")


@writes
def revoke_all(ctx: Context, tx: Transaction) -> Outcome:
    """Sign every device out, and void the links that are still unused."""
    tx.session.exec(delete(Device))
    _announce(ctx, tx)
    return Outcome(message="Every device is signed out.")


def _announce(ctx: Context, tx: Transaction) -> None:
    """The event also wakes every stream, which then finds out whether it may go on."""
    tx.emit("devices.changed", {}, ctx.clock.now())


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
