"""Which pings each device is still owed. Its place in the event log is stored with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from core.api.operations import reads, writes
from core.model import people
from core.model.context import Context
from core.model.views import MessageView
from storage.tables import ConversationRow, Device
from storage.transaction import Transaction

LEASE = 30.0  # longer than one push may take
WORTH_SENDING = 86400

_KEY = "push:key"
_SCANNED = 500


class Subscription(BaseModel, defer_build=True):
    endpoint: str
    keys: dict[str, str]


class _PushState(BaseModel, defer_build=True):
    subscription: Subscription
    cursor: int
    leased_until: float = 0  # so that of several nodes one sends


@dataclass(frozen=True, slots=True)
class Owed:
    """A push to send. With no message, it only moves the device past events that ping nobody."""

    subscription: Subscription
    after: int
    seq: int
    message: MessageView | None = None
    title: str = ""


@writes
def keep_key(_: Context, tx: Transaction, offered: str) -> str:
    """The key that signs pushes. The first one offered is kept, for every node."""
    if (kept := tx.recall(_KEY)) is None:
        tx.remember(_KEY, offered)
    return kept or offered


@writes
def subscribe(_: Context, tx: Transaction, device_id: str, to: Subscription | None) -> None:
    """Subscribe a device, or unsubscribe it with None.

    A browser that signs in again brings its old subscription, which is taken from its old device so
    that it does not get each push twice.
    """
    cursor = tx.events.latest_seq()
    devices = tx.devices.lock_all()
    for device in devices:
        if to and (state := _state_of(device)) and state.subscription.endpoint == to.endpoint:
            cursor, device.push = state.cursor, {}
    for device in devices:
        if device.id == device_id:
            device.push = _PushState(subscription=to, cursor=cursor).model_dump() if to else {}
    tx.signal("preferences")


@reads
def subscribers(_: Context, tx: Transaction) -> Sequence[str]:
    return [device.id for device in tx.every(Device) if device.push]


@reads
def next_owed(ctx: Context, tx: Transaction, device_id: str) -> Owed | None:
    if (state := _state_of(tx.get(Device, device_id))) is None:
        return None
    after, latest = state.cursor, tx.events.latest_seq()
    rows = tx.events.posts_between(after, latest, ctx.clock.now() - WORTH_SENDING, _SCANNED)
    for seq, payload in ((row.seq, row.payload) for row in rows):
        where = tx.get(ConversationRow, payload["conversation_id"]) if payload["pings"] else None
        if where and _concerns_the_owner(ctx, tx, where, payload["pings"]):
            message = MessageView.model_validate(payload)
            return Owed(state.subscription, after, seq, message, where.title)
    passed = rows[-1].seq if len(rows) == _SCANNED else latest
    return Owed(state.subscription, after, passed) if passed - after >= _SCANNED else None


@writes
def claim(ctx: Context, tx: Transaction, device_id: str, owed: Owed) -> bool:
    device, now = tx.devices.lock(device_id), ctx.clock.now()
    state = _state_of(device)
    if not (device and state and state.cursor == owed.after):
        return False
    if now < state.leased_until <= now + LEASE:  # a longer one is from before the clock went back
        return False
    device.push = device.push | {"leased_until": now + LEASE}
    return True


@writes
def release(_: Context, tx: Transaction, device_id: str, cursor: int) -> None:
    device = tx.devices.lock(device_id)
    if device and (state := _state_of(device)):
        device.push = device.push | {"cursor": max(cursor, state.cursor), "leased_until": 0}


@writes
def drop(_: Context, tx: Transaction, device_id: str, dead: Subscription) -> None:
    device = tx.devices.lock(device_id)
    if device and (state := _state_of(device)) and state.subscription == dead:
        device.push = {}
        tx.signal("preferences")


def _concerns_the_owner(
    ctx: Context, tx: Transaction, where: ConversationRow, pinged: Sequence[str]
) -> bool:
    roles = (ctx.access.role(tx, person_id) for person_id in pinged)
    return where.platform == people.OWNER_PLATFORM or "operator" in roles


def _state_of(device: Device | None) -> _PushState | None:
    return _PushState.model_validate(device.push) if device and device.push else None
