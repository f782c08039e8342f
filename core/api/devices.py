"""Signed-in browsers, and the one-time links that sign them in. Only hashes are stored."""

import hashlib
import secrets
from dataclasses import dataclass
from itertools import chain, count

from pydantic import Field

from core.api.forms import Form, Name
from core.api.operations import owner, reads, writes
from core.api.responses import Devices, DeviceView, Outcome
from core.errors import NotAllowed, NotFound
from core.model import audit
from core.model.context import Context
from storage.columns import new_id
from storage.tables import Device
from storage.transaction import Transaction

LINK_LASTS = 3600
_SEEN_EVERY = 3600  # so that a request seldom costs a write
_NO_SUCH_DEVICE = "That device is not signed in."


class SignIn(Form):
    code: str = Field(max_length=200)
    name: str = Field("", max_length=200)


class DeviceChange(Form):
    name: Name


@dataclass(frozen=True, slots=True)
class Code:
    secret: str
    expires_at: float


@dataclass(frozen=True, slots=True)
class Admission:
    device_id: str
    secret: str


@writes
def mint(
    ctx: Context, tx: Transaction, made_by: str | None = None, *, asked_for: bool = True
) -> Code:
    """Make the code of a sign-in link. It becomes void if the device `made_by` is signed out."""
    if made_by and tx.devices.lock(made_by) is None:
        raise NotAllowed("This device has been signed out.")
    now = ctx.clock.now()
    tx.devices.delete_expired_links(now)
    code = Code(secrets.token_urlsafe(24), now + LINK_LASTS)
    link = Device(id=new_id("d"), secret_hash=_hashed(code.secret), created_at=now, seen_at=now)
    link.link_expires_at, link.made_by = code.expires_at, made_by
    tx.add(link)
    if asked_for:  # nobody asked for the link that the service prints as it starts
        audit.record_global(ctx, tx, owner(tx), "link", "a sign-in link", link.id)
    return code


@writes
def admit(ctx: Context, tx: Transaction, asked: SignIn) -> Admission | None:
    """Trade a link's code for the secret of a cookie, once."""
    now = ctx.clock.now()
    device = tx.devices.lock_link(_hashed(asked.code.strip()), now)
    if device is None:
        return None
    secret = secrets.token_urlsafe(32)
    device.name = _numbered(asked.name, {other.name for other in tx.devices.signed_in()})
    device.secret_hash, device.link_expires_at = _hashed(secret), None
    device.created_at = device.seen_at = now
    audit.record_global(ctx, tx, owner(tx), "sign_in", device.name or "a device", device.id)
    _announce(ctx, tx)
    return Admission(device.id, secret)


async def recognise(ctx: Context, secret: str) -> str | None:
    """The id of the device whose cookie this is."""
    device = await ctx.db.read(lambda tx: tx.devices.with_cookie(_hashed(secret)))
    if device is None:
        return None
    if (now := ctx.clock.now()) - device.seen_at > _SEEN_EVERY:
        await ctx.db.write(lambda tx: tx.devices.mark_seen(device.id, now))
    return device.id


@reads
def listed(_: Context, tx: Transaction) -> Devices:
    """List the signed-in devices."""
    return Devices(devices=[_view(device) for device in tx.devices.signed_in()])


@writes
def rename(ctx: Context, tx: Transaction, device_id: str, asked: DeviceChange) -> DeviceView:
    """Give a device a name."""
    device = tx.devices.lock(device_id)
    if device is None or device.link_expires_at:
        raise NotFound(_NO_SUCH_DEVICE)
    device.name = " ".join(asked.name.split())
    _announce(ctx, tx)
    return _view(device)


@writes
def revoke(ctx: Context, tx: Transaction, device_id: str) -> Outcome:
    """Sign a device out, end its streams, and void the unused links that it made."""
    if not tx.devices.delete(device_id):
        raise NotFound(_NO_SUCH_DEVICE)
    tx.devices.delete_links_made_by(device_id)
    audit.record_global(ctx, tx, owner(tx), "sign_out", "a device", device_id)
    _announce(ctx, tx)
    return Outcome(message="The device is signed out.")


@writes
def revoke_all(ctx: Context, tx: Transaction) -> Outcome:
    """Sign every device out, and void the links that are still unused."""
    tx.devices.delete_all()
    audit.record_global(ctx, tx, owner(tx), "sign_out", "every device")
    _announce(ctx, tx)
    return Outcome(message="Every device is signed out.")


def _view(device: Device) -> DeviceView:
    return DeviceView.of(device, pushes=bool(device.push))


def _numbered(name: str, taken: set[str]) -> str:
    """Add a number to a name that is taken, since two browsers of one make suggest the same."""
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return name and next(one for one in names if one not in taken)


def _announce(ctx: Context, tx: Transaction) -> None:
    """Send the event. It also wakes every stream, which then checks that it is still signed in."""
    tx.emit("devices.changed", {}, ctx.clock.now())


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
