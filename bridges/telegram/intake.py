"""Handing one update to the inbox, however it arrived, and showing the answer."""

import logging
from functools import partial

from telegram import CallbackQuery, Chat, ChatMember, ChatMemberUpdated, Message, Update, User

from bridges.answers import Answers
from bridges.telegram.client import Client, RawUpdate
from bridges.telegram.errors import translated
from bridges.telegram.inbound import read_edit, read_message, read_press, sender_of
from bridges.telegram.places import Address
from bridges.telegram.posting import Poster
from bridges.telegram.render import render, toast
from bridges.telegram.usernames import Usernames
from core.ports.bridge import Closed, Inbox, Joined

log = logging.getLogger(__name__)

_MAX_BRIEF_TOAST = 80  # characters; a longer answer to a press stays until it is dismissed


class Intake:
    def __init__(self, client: Client, poster: Poster, answers: Answers) -> None:
        self._client = client
        self._poster = poster
        self._answers = answers
        self._usernames = Usernames(client)

    async def take(self, raw: RawUpdate, inbox: Inbox, me: User) -> None:
        """Return once the update is stored, or is known to be of no use."""
        try:
            update = Update.de_json(raw, self._client)
        except (TypeError, LookupError, ValueError, AttributeError) as error:
            log.warning("Skipped update %s, which cannot be read: %r", raw["update_id"], error)
            return
        if update.message:
            await self._message(update.message, inbox, me)
        elif update.edited_message:
            if edit := read_edit(update.edited_message, me):
                await inbox.edited(edit)
        elif update.callback_query:
            await self._press(update.callback_query, inbox)
        elif update.my_chat_member:
            await _membership(update.my_chat_member, inbox)

    async def _message(self, message: Message, inbox: Inbox, me: User) -> None:
        # Both chats are told of a migration, and either notice may come first.
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            old = message.migrate_from_chat_id or message.chat_id
            new = message.migrate_to_chat_id or message.chat_id
            await inbox.moved(str(old), Address(new).place(message.chat.title))
        elif event := read_message(message, me):
            event = await self._usernames.added_to(event, message, inbox, me)
            if answer := await inbox.receive(event):
                send = partial(self._poster.send, event.place)
                self._answers.show(answer, render, lambda _, part: partial(send, part))

    async def _press(self, query: CallbackQuery, inbox: Inbox) -> None:
        event = read_press(query)
        text = toast((event and await inbox.receive(event)) or "")
        # Even with nothing to say, or the button keeps spinning.
        self._answers.give([partial(_show_toast, query, text)])


async def _show_toast(query: CallbackQuery, text: str) -> None:
    with translated():
        await query.answer(text or None, show_alert=len(text) > _MAX_BRIEF_TOAST)


async def _membership(change: ChatMemberUpdated, inbox: Inbox) -> None:
    chat, outside = change.chat, (ChatMember.LEFT, ChatMember.BANNED)
    if change.new_chat_member.status in outside:
        private = chat.type == Chat.PRIVATE
        why = "the bot was blocked" if private else "the bot was removed from the group"
        await inbox.closed(Closed(why), channel=str(chat.id))
    elif change.old_chat_member.status in outside and chat.type in (Chat.GROUP, Chat.SUPERGROUP):
        key = f"joined:{chat.id}:{change.date.timestamp():.0f}"
        place = Address(chat.id).place(chat.title)
        await inbox.joined(Joined(key, place, sender_of(change.from_user)))
