"""Where a bridge's events come in. Each is stored and acted on in one transaction."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sqlmodel import col, select

from core import conversations, wording
from core.errors import Refused
from core.inbound import buttons, channels, messages, pairing, stops, uploads
from core.inbound.caller import Caller
from core.model import people
from core.model.context import Context
from core.model.conversation import Room, enter, open_room, place_of
from core.parsing.stops import read_stop
from core.ports.bridge import Closed, Commanded, Incoming, Place, Pressed, Reach, Said
from core.turns import queue
from core.waits import check_ins
from storage.tables import CheckIn, Conversation, Person, Receipt
from storage.transaction import Transaction

log = logging.getLogger(__name__)

_MOST_PLACES = 200
_STRANGER = "You are not allowed to use this bot. Send it a direct message to get a pairing code."


@dataclass(frozen=True, slots=True)
class Health:
    connected: bool
    detail: str
    since: float


class PlatformInbox:
    def __init__(self, ctx: Context, platform: str) -> None:
        self._ctx = ctx
        self._platform = platform
        self.health = Health(False, "connecting", ctx.clock.now())
        self.caught_up = asyncio.Event()

    async def receive(self, event: Incoming) -> str | None:
        db, fetched = self._ctx.db, uploads.Fetched()
        if isinstance(event, Said) and event.uploads and await db.read(partial(self._wants, event)):
            fetched = await uploads.fetch_all(self._ctx, event.uploads)
        try:
            answer = await db.write(partial(self._take, event, fetched))
        except Refused as refusal:
            answer = await db.write(partial(self._refuse, event, wording.escape(str(refusal))))
        return answer and self._ctx.secrets.redact(answer)

    async def admits(self, sender_id: str) -> bool:
        return await self._ctx.db.read(partial(self._admits, sender_id))

    async def places(self) -> Sequence[Place]:
        waiting = select(CheckIn.conversation_id).where(col(CheckIn.status).in_(check_ins.LIVE))
        live = (
            select(Conversation)
            .where(Conversation.platform == self._platform, col(Conversation.gone).is_(None))
            .order_by(col(Conversation.id).in_(waiting).desc(), col(Conversation.updated_at).desc())
            .limit(_MOST_PLACES)
        )
        return await self._ctx.db.read(lambda tx: [place_of(found) for found in tx.all(live)])

    async def moved(self, channel: str, to: Place) -> None:
        def move(tx: Transaction) -> None:
            for room in self._rooms(tx, Conversation.channel == channel)[:1]:
                conversations.readdress(room, to.address, to.channel)

        await self._ctx.db.write(move)

    async def closed(self, cause: Closed, *, channel: str = "", address: str = "") -> None:
        def lose(tx: Transaction) -> None:
            there = Conversation.address == address if address else Conversation.channel == channel
            for room in self._rooms(tx, there):
                conversations.lose(room, str(cause))

        await self._ctx.db.write(lose)

    async def recall(self, key: str) -> str | None:
        return await self._ctx.db.read(lambda tx: tx.recall(f"{self._platform}:{key}"))

    async def remember(self, key: str, value: str) -> None:
        await self._ctx.db.write(lambda tx: tx.remember(f"{self._platform}:{key}", value))

    def ready(self, note: str = "") -> None:
        self._report(True, note)
        self.caught_up.set()

    def trouble(self, why: str) -> None:
        self._report(False, why)

    def _report(self, connected: bool, detail: str) -> None:
        detail = self._ctx.secrets.redact(detail)
        if (connected, detail) != (self.health.connected, self.health.detail):
            state = "is connected" if connected else "is not connected"
            level = logging.INFO if connected else logging.WARNING
            log.log(level, "%s %s%s", self._platform, state, detail and f": {detail}")
            self.health = Health(connected, detail, self._ctx.clock.now())

    def _admits(self, sender_id: str, tx: Transaction) -> bool:
        return self._ctx.access.role(tx, f"{self._platform}:{sender_id}") is not None

    def _is_new(self, event: Incoming, tx: Transaction) -> bool:
        return tx.get(Receipt, f"{self._platform}:{event.key}") is None

    def _wants(self, said: Said, tx: Transaction) -> bool:
        if not (self._admits(said.sender.id, tx) and self._is_new(said, tx)):
            return False
        if said.reach == Reach.OVERHEARD and read_stop(said.text) is None:
            return False
        here = (Conversation.platform == self._platform, Conversation.address == said.place.address)
        return said.reach == Reach.ADDRESSED or tx.count(Conversation, *here) > 0

    def _take(self, event: Incoming, fetched: uploads.Fetched, tx: Transaction) -> str | None:
        if not self._is_new(event, tx):
            return None
        if not self._admits(event.sender.id, tx):
            return self._turn_away(event, tx)
        if isinstance(event, Said) and not self._wants(event, tx):
            return None
        self._keep_receipt(event, tx)
        person = people.meet(tx, self._platform, event.sender)
        match event:
            case Pressed():
                return buttons.press(self._ctx, tx, person, event.action)
            case Commanded():
                return self._command(event, person, tx)
            case Said():
                self._hear(event, fetched, self._caller(event.place, person, tx))
                return None

    def _turn_away(self, event: Incoming, tx: Transaction) -> str | None:
        if isinstance(event, Pressed) or not event.place.direct:
            return None if isinstance(event, Said) else _STRANGER
        self._keep_receipt(event, tx)  # or catching up would act on it once they are let in
        pairing.offer(self._ctx, tx, self._platform, event.sender, event.place)
        return None

    def _refuse(self, event: Incoming, why: str, tx: Transaction) -> str | None:
        if not self._is_new(event, tx):
            return None
        self._keep_receipt(event, tx)
        if not isinstance(event, Said):
            return why
        open_room(self._ctx, tx, self._platform, event.place).post("notice", why)
        return None

    def _keep_receipt(self, event: Incoming, tx: Transaction) -> None:
        # An insert, so that of two nodes that were given the event, one fails and looks again.
        tx.add(Receipt(key=f"{self._platform}:{event.key}", at=self._ctx.clock.now()))

    def _caller(self, place: Place, person: Person, tx: Transaction) -> Caller:
        room = open_room(self._ctx, tx, self._platform, place)
        if place.direct:
            person.direct_conversation_id = room.id
        return Caller.inside(room, person)

    def _hear(self, said: Said, fetched: uploads.Fetched, caller: Caller) -> None:
        text = "\n\n".join(filter(None, [said.text, *fetched.spoken]))
        if said.reach == Reach.OVERHEARD:
            _overhear(caller, text)
        elif text.strip() or fetched.files:
            aside = said.mentions_person and said.reach != Reach.ADDRESSED
            messages.hear(caller, text, fetched.files, aside=aside)
        elif not fetched.faults and said.reach == Reach.ADDRESSED:
            caller.tell("Say what you need, or `/checkin help` to see what I can do.")
        for fault in fetched.faults:
            caller.tell(wording.escape(fault))

    def _command(self, event: Commanded, person: Person, tx: Transaction) -> str | None:
        typed = f"/checkin {event.text}".strip()
        if not event.whole_channel:
            messages.hear(self._caller(event.place, person, tx), typed)
            return None

        def open_thread() -> Room:
            room = open_room(self._ctx, tx, self._platform, event.place)
            messages.record(caller, room, typed, mirror=True)
            return room

        operator = self._ctx.access.role(tx, person.id) == "operator"
        rooms = channels.rooms_of(self._ctx, tx, person.id, event.place.channel)
        caller = Caller(self._ctx, tx, person, operator, rooms, open_thread)
        messages.require_size(caller, typed)
        messages.command(caller, event.text)
        return "\n\n".join(caller.private) or None

    def _rooms(self, tx: Transaction, where: bool) -> list[Room]:
        query = select(Conversation.id).where(Conversation.platform == self._platform, where)
        return [enter(self._ctx, tx, found) for found in sorted(tx.all(query))]


def _overhear(caller: Caller, text: str) -> None:
    """People also tell each other to stop, so it counts only where there is something to stop."""
    stop = read_stop(text)
    if stop and (check_ins.live(caller.room) or queue.unfinished(caller.room)):
        stops.obey(caller, stop)
