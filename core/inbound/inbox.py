"""Where a bridge's events come in. Each is stored and acted on in one transaction."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from core import wording
from core.actions import admissions, conversations, queued_messages
from core.errors import Refused
from core.inbound import buttons, home, messages, pieces, strangers, uploads, voices
from core.inbound.caller import Caller, actor_for
from core.model import limits, people, recipients, turn_queue
from core.model.context import Context
from core.model.conversation import Conversation, lock, open_conversation, place_of
from core.parsing.stops import read_stop
from core.ports.bridge import (
    Closed,
    Commanded,
    Edited,
    Incoming,
    Joined,
    Place,
    Post,
    Pressed,
    Reach,
    Said,
    Sender,
)
from storage.errors import StorageError
from storage.tables import RESTORED_AT, Person
from storage.transaction import Transaction

log = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_PLACES = 200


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
        self.missed = asyncio.Event()  # the database failed a call, so the bridge has to catch up

    async def receive(self, event: Incoming) -> str | None:
        answer = await self._noting_misses(self._receive(event))
        return answer and self._ctx.secrets.redact(answer)

    async def edited(self, event: Edited) -> None:
        await self._ctx.db.write(partial(self._edit, event))

    async def joined(self, event: Joined) -> None:
        await self._ctx.db.write(partial(self._greet, event))

    async def home(self, sender: Sender) -> Sequence[Post]:
        def posts(tx: Transaction) -> list[Post]:
            if not self._admits(sender, tx):
                return [Post(strangers.REFUSAL)]
            return home.posts_for(self._ctx, tx, self._prefixed(sender.id))

        found = await self._ctx.db.read(posts)
        return [replace(post, text=self._ctx.secrets.redact(post.text)) for post in found]

    async def admits(self, sender_id: str, *, external: bool = False) -> bool:
        sender = Sender(sender_id, "", external=external)
        return await self._noting_misses(self._ctx.db.read(partial(self._admits, sender)))

    async def without_handle(self) -> Sequence[str]:
        find = partial(self._ctx.access.without_handle, platform=self._platform)
        return [who.partition(":")[2] for who in await self._noting_misses(self._ctx.db.read(find))]

    async def places(self) -> Sequence[Place]:
        def places(tx: Transaction) -> list[Place]:
            return list(map(place_of, tx.conversations.to_catch_up(self._platform, _MOST_PLACES)))

        return await self._noting_misses(self._ctx.db.read(places))

    async def moved(self, address: str, to: Place) -> None:
        def move(tx: Transaction) -> None:
            if found := tx.conversations.at(self._platform, address):
                conversations.readdress(lock(self._ctx, tx, found), to.address, to.channel)

        await self._ctx.db.write(move)

    async def closed(self, cause: Closed, *, channel: str = "", address: str = "") -> None:
        def close(tx: Transaction) -> None:
            at, everywhere = tx.conversations.at, tx.conversations.in_channel
            ids = [at(self._platform, address)] if address else everywhere(self._platform, channel)
            for found in filter(None, ids):
                conversations.close(lock(self._ctx, tx, found), cause)

        await self._ctx.db.write(close)

    async def recall(self, key: str) -> str | None:
        return await self._noting_misses(
            self._ctx.db.read(lambda tx: tx.recall(self._prefixed(key)))
        )

    async def remember(self, key: str, value: str) -> None:
        await self._ctx.db.write(lambda tx: tx.remember(self._prefixed(key), value))

    def ready(self, note: str = "") -> None:
        self._report(True, note)
        self.caught_up.set()

    def trouble(self, why: str) -> None:
        self._report(False, why)

    def _report(self, connected: bool, detail: str) -> None:
        if (connected, detail) != (self.health.connected, self.health.detail):
            state = "is connected" if connected else "is not connected"
            level = logging.INFO if connected else logging.WARNING
            log.log(level, "%s %s%s", self._platform, state, detail and f": {detail}")
            self.health = Health(connected, detail, self._ctx.clock.now())

    async def _noting_misses(self, call: Awaitable[T]) -> T:
        try:
            return await call
        except StorageError:
            self.missed.set()
            raise

    async def _receive(self, event: Incoming) -> str | None:
        db, fetched = self._ctx.db, uploads.Fetched()
        if isinstance(event, Said) and (answer := await self._hear_stranger(event)):
            return answer
        if (
            isinstance(event, Said)
            and event.uploads
            and await db.read(partial(self._is_for_us, event))
        ):
            fetched = await uploads.fetch_all(self._ctx, event.uploads)
        try:
            return await db.write(partial(self._take, event, fetched))
        except Refused as refusal:
            return await db.write(partial(self._refuse, event, wording.escape(str(refusal))))

    async def _hear_stranger(self, said: Said) -> str | None:
        ctx, platform = self._ctx, self._platform
        is_asking = partial(strangers.asks_to_be_let_in, ctx, platform, said)

        def ask(tx: Transaction) -> str | None:
            if not (self._is_new(said, tx) and is_asking(tx)):
                return None
            self._turn_away(said, tx)
            return strangers.ask_operator(ctx, tx, platform, said, operator)

        if said.reach != Reach.ADDRESSED or said.place.direct or not await ctx.db.read(is_asking):
            return None
        operator = await strangers.find_operator(ctx, platform)
        return await ctx.db.write(ask)

    def _prefixed(self, key: str) -> str:
        return f"{self._platform}:{key}"

    def _admits(self, sender: Sender, tx: Transaction) -> bool:
        return self._ctx.access.admits(tx, self._prefixed(sender.id), external=sender.external)

    def _is_new(self, event: Incoming | Joined, tx: Transaction) -> bool:
        return not tx.handled_events.has(self._prefixed(event.key))

    def _mark_handled(self, event: Incoming | Joined, tx: Transaction) -> None:
        tx.handled_events.add(self._prefixed(event.key), self._ctx.clock.now())

    def _is_for_us(self, said: Said, tx: Transaction) -> bool:
        if not (self._admits(said.sender, tx) and self._is_new(said, tx)):
            return False
        if said.reach == Reach.ADDRESSED:
            return True
        if (found := tx.conversations.listed_at(self._platform, said.place.address)) is None:
            return False
        if said.reach == Reach.IN_THREAD or read_stop(said.text):
            return True
        now = self._ctx.clock.now()
        return bool(pieces.turns_to_join(tx, found, self._prefixed(said.sender.id), said, now))

    def _edit(self, event: Edited, tx: Transaction) -> None:
        found = tx.conversations.at(self._platform, event.place.address)
        if not (found and self._admits(event.sender, tx)):
            return
        here = lock(self._ctx, tx, found)
        actor = actor_for(self._ctx, tx, people.meet(tx, self._platform, event.sender))
        for turn in turn_queue.queued_messages(here):
            if turn.event_key == event.key and turn.text != event.text:
                with suppress(Refused):  # the message stands as it was sent
                    queued_messages.edit(here, actor, turn, messages.request_in(event.text))

    def _greet(self, event: Joined, tx: Transaction) -> None:
        if self._is_new(event, tx) and self._admits(event.sender, tx):
            self._mark_handled(event, tx)
            here = open_conversation(self._ctx, tx, self._platform, event.place, listed=False)
            here.row.gone = None
            home.greet(here)

    def _take(self, event: Incoming, fetched: uploads.Fetched, tx: Transaction) -> str | None:
        if not self._is_new(event, tx):
            return None
        if not self._admits(event.sender, tx):
            return self._turn_away(event, tx)
        if isinstance(event, Said) and not self._is_for_us(event, tx):
            return None
        self._mark_handled(event, tx)
        person = people.meet(tx, self._platform, event.sender)
        if isinstance(event, Pressed):
            return buttons.press(self._ctx, tx, actor_for(self._ctx, tx, person), event.action)
        recipients.meet_mentioned(self._ctx, tx, self._platform, event.mentioned)
        if isinstance(event, Commanded) and event.whole_channel:
            return self._command_in_channel(event, person, tx)
        here = open_conversation(self._ctx, tx, self._platform, event.place)
        if event.place.direct:
            person.direct_conversation_id = here.id
        is_old = event.sent_at is not None and event.sent_at < float(tx.recall(RESTORED_AT) or 0)
        caller = Caller.inside(here, person)
        caller.mentioned = event.mentioned
        if isinstance(event, Said):
            voices.note(here, person.id)
            messages.hear_said(caller, event, fetched, before_restore=is_old)
        else:
            caller.typed_command = not event.place.direct
            messages.hear(caller, _typed(event), before_restore=is_old)
        return "\n\n".join(caller.private) or None

    def _turn_away(self, event: Incoming, tx: Transaction) -> str | None:
        if isinstance(event, Said) and not event.place.direct:
            strangers.note_voice(self._ctx, tx, self._platform, event)
            if event.reach == Reach.ADDRESSED:
                self._mark_handled(event, tx)
            return None
        if isinstance(event, Pressed) or not event.place.direct:
            return strangers.REFUSAL
        self._mark_handled(event, tx)  # or catching up would act on it once they are let in
        admissions.offer_code(self._ctx, tx, self._platform, event.sender, event.place)
        return None

    def _refuse(self, event: Incoming, why: str, tx: Transaction) -> str | None:
        if not self._is_new(event, tx):
            return None
        self._mark_handled(event, tx)
        if not isinstance(event, Said):
            return why
        open_conversation(self._ctx, tx, self._platform, event.place).notice(why)
        return None

    def _command_in_channel(self, event: Commanded, person: Person, tx: Transaction) -> str | None:
        def open_thread() -> Conversation:
            here = open_conversation(self._ctx, tx, self._platform, event.place)
            messages.record(caller, here, _typed(event), mirror=True)
            return here

        reached = tx.conversations.of_person(person.id, self._platform, event.place.channel)
        locked = [lock(self._ctx, tx, c) for c in reached]
        caller = Caller(self._ctx, tx, person, locked, open_thread, typed_command=True)
        caller.mentioned = event.mentioned
        if not event.may_hide_threads:
            caller.open_channel = self._platform, event.place.channel
        limits.require_size(self._ctx, _typed(event))
        messages.command(caller, event.text)
        return "\n\n".join(caller.private) or None


def _typed(event: Commanded) -> str:
    return f"/checkin {event.text}".strip()
