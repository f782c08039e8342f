"""Hands events to the inbox, each conversation's in order, and fetches those that were missed."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial

from bridges.answers import Answers, Call
from bridges.slack.backlog import Backlog
from bridges.slack.client import Client
from bridges.slack.directory import LOOKUP_SECONDS, Directory
from bridges.slack.home import Home
from bridges.slack.inbound import Translator
from bridges.slack.pastes import Pastes
from bridges.slack.places import Address, is_direct, place_at
from bridges.slack.render import Part, render
from bridges.slack.senders import Senders
from bridges.slack.wire import Command, Identity, Invitation, Message, Press, Shortcut
from bridges.slack.working import WorkingMarks
from core.ports.bridge import Closed, DeliveryError, Gone, Inbox, Incoming, Place, Reach
from core.workers import log_failure

log = logging.getLogger(__name__)

# Slack allows 50 reads a minute. Further places are read when somebody next writes there.
MAX_PLACES = 40
_READERS = 8
_END_OF_TIME = Decimal("Infinity")
_RESPONSE_URL_USES = 5
_NOT_A_MEMBER = (
    "I am not in this conversation, so I could not report back here. "
    "Add me with `/invite @{name}`, or send me a direct message."
)


class Intake:
    """Each method returns once its event is stored. If it raises, do not acknowledge the event."""

    def __init__(
        self,
        inbox: Inbox,
        bot: Identity,
        client: Client,
        directory: Directory,
        marks: WorkingMarks,
        answers: Answers,
        backlog: Backlog,
    ) -> None:
        self._inbox = inbox
        self._bot = bot
        self._client = client
        self._marks = marks
        self._senders = Senders(inbox, bot, directory)
        self._translator = Translator(client, directory, self._senders, bot.user_id)
        self._home = Home(inbox, client)
        self._pastes = Pastes()
        self._answers = answers
        self._backlog = backlog

    async def message(self, channel: str, message: Message) -> None:
        if not self._translator.reach(channel, message):
            message = self._pastes.continued(channel, message)
        if self._translator.reach(channel, message):
            self._pastes.note(channel, message)
            place = place_at(channel, message.root)
            self._backlog.add(place, message)
            async with self._backlog.lock(place):
                await self._take_missed(place, before=message.moment)
                if self._backlog.holds(place, message):
                    await self._take(place, message)
                await self._take_missed(place)  # history may have gone past it

    async def changed(self, channel: str, message: Message, text_before: str | None) -> None:
        """Slack also reports a change when it adds a link's preview, or counts a reply."""
        if message.text != text_before and self._translator.reach(channel, message):
            place = place_at(channel, message.root)
            async with self._backlog.lock(place):
                self._backlog.replace(place, message)
                if await self._senders.is_person(message):
                    await self._inbox.edited(await self._translator.edited(channel, message))

    async def command(self, command: Command) -> None:
        at = Address(command.channel_id)
        answer = await self._request(self._translator.commanded(command), command.user_id, at)
        self._show(answer, command.user_id, at, command.response_url)

    async def shortcut(self, shortcut: Shortcut) -> None:
        at = Address(shortcut.channel_id, shortcut.message.thread_ts)
        answer = await self._request(self._translator.shortcut(shortcut), shortcut.user.id, at)
        self._show(answer, shortcut.user.id, at, shortcut.response_url)

    async def press(self, press: Press) -> None:
        event = await self._translator.pressed(press)
        answer = await self._inbox.receive(event)
        if press.container.channel_id:
            at = Address(press.container.channel_id, press.container.thread_ts)
            self._show(answer, press.user.id, at, press.response_url)
        else:
            self._answers.give([partial(self._home.show, event.sender, answer)])

    async def home_opened(self, user_id: str) -> None:
        self._answers.give([partial(self._home.show, await self._senders.find(user_id, None))])

    async def member_joined(self, invitation: Invitation) -> None:
        if invitation.user == self._bot.user_id and invitation.inviter:
            await self._inbox.joined(await self._translator.joined(invitation))

    async def deleted(self, channel: str, message: Message) -> None:
        """A root that has replies is only changed into a tombstone, and its thread goes on."""
        if message.root == message.ts and not is_direct(channel):
            address = place_at(channel, message.ts).address
            await self._inbox.closed(Gone("the thread was deleted"), address=address)

    async def closed(self, channel: str, cause: Closed) -> None:
        await self._inbox.closed(cause, channel=channel)

    async def channel_id_changed(self, old: str, new: str) -> None:
        """Sharing a private channel gives it a new id. Its threads keep their roots."""
        for place in await self._inbox.places():
            if place.channel == old:
                to = replace(place, address=new + place.address.removeprefix(old), channel=new)
                if cursor := await self._inbox.recall(_cursor_key(place)):
                    await self._inbox.remember(_cursor_key(to), cursor)
                await self._inbox.moved(place.address, to)

    async def mark_unread(self) -> Sequence[Place]:
        """Call before connecting, so that no new message overtakes a missed one in its place."""
        live = await self._inbox.places()
        places = [place for place in live if not Address.of(place).unopened]
        self._backlog.unread |= {place.address for place in places}
        return places

    async def catch_up(self, places: Sequence[Place]) -> None:
        """Slack retries a missed event after a minute, too late to stop an overdue check-in."""
        readers = asyncio.Semaphore(_READERS)

        async def read(place: Place) -> None:
            async with readers, self._backlog.lock(place):
                await self._take_missed(place)

        due = {place.address: place for place in (*places[:MAX_PLACES], *self._backlog.places)}
        async with asyncio.TaskGroup() as group:
            for place in due.values():
                group.create_task(read(place))

    async def _take_missed(self, place: Place, before: Decimal = _END_OF_TIME) -> None:
        """A message that cannot be stored stays in the backlog, and holds up nothing new."""
        try:
            if place.address in self._backlog.unread:
                await self._read_history(place)
            for message in self._backlog.unstored(place):
                if message.moment < before:
                    await self._take(place, message)
        except Exception as error:
            log_failure(f"Storing what was missed in {place.address}", error)

    async def _read_history(self, place: Place) -> None:
        cursor = await self._inbox.recall(_cursor_key(place))
        try:
            missed = await self._client.messages(Address.of(place), cursor or "0")
        except Closed as cause:
            await self._inbox.closed(cause, address=place.address)
            return
        except DeliveryError as error:
            log.warning("Could not catch up on %s: %s", place.address, error)
            return
        for message in missed if cursor else self._after_own_last_post(missed):
            self._backlog.add(place, message)
        self._backlog.unread.discard(place.address)

    def _after_own_last_post(self, messages: list[Message]) -> list[Message]:
        """The messages after the bot's last post, for a place that has no cursor yet."""
        own = [n for n, message in enumerate(messages) if message.user == self._bot.user_id]
        return messages[own[-1] + 1 :] if own else []

    async def _take(self, place: Place, message: Message) -> None:
        reach = self._translator.reach(place.channel, message)
        if reach and await self._senders.is_person(message):
            await self._store(place, message, reach)
        self._backlog.remove(place, message)

    async def _store(self, place: Place, message: Message, reach: Reach) -> None:
        said = await self._translator.said(place.channel, message, reach)
        cursor = await self._inbox.recall(_cursor_key(place))
        if cursor:
            advances = message.moment > Decimal(cursor)
        else:  # a cursor starts with the conversation, so what came before it is never replayed
            advances = reach is Reach.ADDRESSED and await self._senders.admitted(said.sender)
        if advances:
            self._marks.heard(place, message.ts)
        answer = await self._inbox.receive(said)
        if advances and not self._backlog.has_gap_before(place, message):
            await self._inbox.remember(_cursor_key(place), message.ts)
        # Not under the message itself: Slack hides a private reply in a thread that has no other.
        self._show(answer, said.sender.id, Address(place.channel, message.thread_ts))

    async def _request(self, event: Awaitable[Incoming], user_id: str, at: Address) -> str | None:
        """Commands and shortcuts come from anywhere, even where the bot cannot post."""
        incoming, present = await asyncio.gather(event, self._can_report(user_id, at.channel))
        if not present:
            return _NOT_A_MEMBER.format(name=self._bot.user)
        return await self._inbox.receive(incoming)

    async def _can_report(self, user_id: str, channel: str) -> bool:
        if not await self._inbox.admits(user_id):
            return True
        try:
            return await asyncio.wait_for(self._client.is_member(channel), LOOKUP_SECONDS)
        except (DeliveryError, TimeoutError):
            return True

    def _show(self, answer: str | None, user_id: str, at: Address, response_url: str = "") -> None:
        def call(number: int, part: Part) -> Call:
            if response_url and number < _RESPONSE_URL_USES:
                return partial(self._client.respond, response_url, at.thread, part)
            if is_direct(at.channel):  # private already, and a pairing code should stay
                return partial(self._client.post, at, part)
            return partial(self._client.whisper, at, user_id, part)

        if answer:
            self._answers.show(answer, render, call)


def _cursor_key(place: Place) -> str:
    return f"seen:{place.address}"
