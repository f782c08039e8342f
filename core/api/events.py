"""The stored log of events, which every client follows at its own pace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import col, func, select

from core.api.operations import reads
from core.errors import NotAllowed
from core.model.context import Context
from core.model.views import View
from storage.tables import Device, Event
from storage.transaction import Transaction

_PAGE = 200


class EventView(View):
    seq: int
    type: str
    payload: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Batch:
    events: Sequence[EventView]
    cursor: int  # where to go on from
    more: bool = False


def latest_seq(tx: Transaction) -> int:
    """Read it before the rows that it vouches for: an event can be applied twice, not missed."""
    return tx.first(select(func.max(Event.seq))) or 0


@reads
def begin(_: Context, tx: Transaction, after: int | None) -> Batch:
    """Where a client starts, with a `reload` event if the log cannot take it there."""
    latest = latest_seq(tx)
    if after is None:
        return Batch([], latest)
    if after > latest:
        why = "That event is ahead of the log."
    elif 0 < after < (tx.first(select(func.min(Event.seq))) or 0) - 1:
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
    latest = max(after, latest_seq(tx))
    query = select(Event.seq, Event.type, Event.payload).where(
        Event.seq > after, Event.seq <= latest
    )
    if conversation_id:
        query = query.where(Event.conversation_id == conversation_id)
    rows = tx.session.exec(query.order_by(col(Event.seq)).limit(_PAGE))
    events = [EventView(seq=seq, type=kind, payload=payload) for seq, kind, payload in rows]
    more = len(events) == _PAGE
    return Batch(events, events[-1].seq if more else latest, more)
