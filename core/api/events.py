"""The stored log of events, which every client follows at its own pace."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.api.operations import reads
from core.api.responses import EventView
from core.errors import NotAllowed
from core.model.context import Context
from storage.tables import Device
from storage.transaction import Transaction

_PAGE = 200


@dataclass(frozen=True, slots=True)
class Batch:
    events: Sequence[EventView]
    cursor: int  # where to go on from
    more: bool = False


@reads
def begin(_: Context, tx: Transaction, after: int | None) -> Batch:
    """Where a client starts, with a `reload` event if the log cannot take it there."""
    latest = tx.events.latest_seq()
    if after is None:
        return Batch([], latest)
    if after > latest:
        why = "That event is ahead of the log."
    elif 0 < after < tx.events.earliest_seq() - 1:
        why = "The log no longer goes back that far."
    else:
        return Batch([], after)
    return Batch([EventView(seq=latest, type="reload", payload={"why": why})], latest)


@reads
def read(
    _: Context, tx: Transaction, after: int, conversation_id: str | None, device_id: str | None
) -> Batch:
    if device_id and tx.get(Device, device_id) is None:
        raise NotAllowed("This device has been signed out.")
    latest = max(after, tx.events.latest_seq())
    events = list(map(EventView.of, tx.events.between(after, latest, conversation_id, _PAGE)))
    more = len(events) == _PAGE
    return Batch(events, events[-1].seq if more else latest, more)
