"""Handing one update to the inbox, however it arrived, and showing the answer."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from telegram import CallbackQuery, ChatMember, ChatMemberUpdated, Message, Update, User

from bridges.telegram import posting
from bridges.telegram.client import Client, RawUpdate
from bridges.telegram.errors import translated
from bridges.telegram.inbound import read_message, read_press
from bridges.telegram.places import Address
from bridges.telegram.render import render, toast
from core.clock import Clock
from core.seams.bridge import DeliveryError, Inbox, Post, RetryAfter

log = logging.getLogger(__name__)

_AT_A_GLANCE = 80  # characters; a longer answer to a press stays until it is dismissed


class Updates:
    def __init__(self, client: Client, clock: Clock) -> None:
        self._client = client
        self._clock = clock
        self._answers: set[asyncio.Task[None]] = set()

    async def take(self, raw: RawUpdate, inbox: Inbox, me: User) -> None:
        """Return once the update is stored, or is known to be of no use."""
        try:
            update = Update.de_json(raw, self._client)
        except (TypeError, LookupError, ValueError, AttributeError) as error:
            log.warning("Skipped update %s, which cannot be read: %r", raw["update_id"], error)
            return
        if update.message:
            await self._message(update.message, inbox, me)
        elif update.callback_query:
            await self._press(update.callback_query, inbox)
        elif update.my_chat_member:
            await _membership(update.my_chat_member, inbox)

    async def close(self) -> None:
        for answer in self._answers:
            answer.cancel()
        await asyncio.gather(*self._answers, return_exceptions=True)

    async def _message(self, message: Message, inbox: Inbox, me: User) -> None:
        # Both chats are told of a migration, and either notice may come first.
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            old = message.migrate_from_chat_id or message.chat_id
            new = message.migrate_to_chat_id or message.chat_id
            await inbox.moved(str(old), Address(new).place(message.chat.title))
        elif (event := read_message(message, me)) and (answer := await inbox.receive(event)):
            to = Address.parse(event.place.address)
            self._answer(
                *(partial(posting.send, self._client, to, p) for p in render(Post(answer)))
            )

    async def _press(self, query: CallbackQuery, inbox: Inbox) -> None:
        event = read_press(query)
        text = toast((event and await inbox.receive(event)) or "")
        # Even with nothing to say, or the button keeps spinning.
        self._answer(partial(query.answer, text or None, show_alert=len(text) > _AT_A_GLANCE))

    def _answer(self, *calls: Callable[[], Awaitable[object]]) -> None:
        """In the background, so that a slow answer holds up nobody's "stop checking"."""
        task = asyncio.create_task(self._make(calls))
        self._answers.add(task)
        task.add_done_callback(self._answers.discard)

    async def _make(self, calls: tuple[Callable[[], Awaitable[object]], ...]) -> None:
        try:
            for call in calls:
                try:
                    with translated():
                        await call()
                except RetryAfter as pause:
                    await self._clock.sleep(pause.seconds or 1)
                    with translated():
                        await call()
        except DeliveryError as error:
            log.warning("An answer could not be shown: %s", error)


async def _membership(change: ChatMemberUpdated, inbox: Inbox) -> None:
    if change.new_chat_member.status in (ChatMember.LEFT, ChatMember.BANNED):
        private = change.chat.type == change.chat.PRIVATE
        why = "the bot was blocked" if private else "the bot was removed from the group"
        await inbox.closed(why, channel=str(change.chat.id))
