"""Sending, editing and deleting messages. A ref is `chat:message`."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, Message
from telegram.constants import ParseMode

from bridges.attachments import content_of
from bridges.fallback import with_fallback
from bridges.telegram.client import Client
from bridges.telegram.errors import Migrated, NothingToChange, TopicNotFound, translated
from bridges.telegram.places import Address
from bridges.telegram.plain import unformatted, without_buttons, without_file
from bridges.telegram.render import Part
from core.ports.bridge import Gone, Place, Sent

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
_UPLOAD_SECONDS = 50

T = TypeVar("T")


class Poster:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def send(self, place: Place, part: Part) -> Sent:
        """Telegram takes no key and shows bots no history, so an unsure post is sent again."""
        try:
            return Sent(await self._send(Address.parse(place.address), part))
        except Migrated as moved:
            to = Address(moved.chat)
            return Sent(await self._send(to, part), address=str(to))
        except TopicNotFound:
            with translated():
                chat = await self._client.get_chat(place.channel)
            if chat.is_forum:
                raise Gone("the Telegram topic was deleted") from None
            raise

    async def edit(self, ref: str, part: Part) -> None:
        if part.file:
            return
        chat, message = map(int, ref.split(":"))
        # What was posted before a group became a supergroup is out of a bot's reach.
        with suppress(NothingToChange, Migrated):
            await _write(
                part,
                lambda form: self._client.edit_message_text(
                    form.html,
                    chat,
                    message,
                    parse_mode=ParseMode.HTML,
                    reply_markup=_keyboard(form),
                    link_preview_options=_NO_PREVIEW,
                ),
            )

    async def delete(self, ref: str) -> None:
        chat, message = map(int, ref.split(":"))
        with suppress(NothingToChange, Migrated), translated():
            await self._client.delete_message(chat, message)

    async def _send(self, to: Address, part: Part) -> str:
        message = await _write(part, partial(self._send_as_it_is, to))
        return f"{message.chat_id}:{message.message_id}"

    async def _send_as_it_is(self, to: Address, part: Part) -> Message:
        if part.file:
            # A picture too goes as a document, since Telegram shrinks and recompresses a photo.
            return await self._client.send_document(
                to.chat,
                await content_of(part.file),
                filename=part.file.name,
                message_thread_id=to.topic,
                disable_notification=not part.notify,
                read_timeout=_UPLOAD_SECONDS,
                write_timeout=_UPLOAD_SECONDS,
            )
        return await self._client.send_message(
            to.chat,
            part.html,
            message_thread_id=to.topic,
            parse_mode=ParseMode.HTML,
            disable_notification=not part.notify,
            reply_markup=_keyboard(part),
            link_preview_options=_NO_PREVIEW,
        )


async def _write(part: Part, call: Callable[[Part], Awaitable[T]]) -> T:
    async def attempt(form: Part) -> T:
        with translated():
            return await call(form)

    # Times are the newest markup, which a Bot API server of one's own may not know.
    return await with_fallback(
        attempt, part, without_file, Part.with_plain_times, unformatted, without_buttons
    )


def _keyboard(part: Part) -> InlineKeyboardMarkup | None:
    rows = [
        [InlineKeyboardButton(button.label, callback_data=button.action) for button in row]
        for row in part.keyboard
    ]
    return InlineKeyboardMarkup(rows) if rows else None
