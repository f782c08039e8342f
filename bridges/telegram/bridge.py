"""The engine's `Bridge` for Telegram."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import final

from aiohttp import web
from telegram.constants import ChatAction

from bridges.answers import Answers
from bridges.platform import ChatBridge
from bridges.telegram.client import Client
from bridges.telegram.connection import Connection
from bridges.telegram.errors import Migrated, translated
from bridges.telegram.intake import Intake
from bridges.telegram.places import Address
from bridges.telegram.posting import Poster
from bridges.telegram.render import Part, render
from bridges.telegram.settings import TelegramSettings
from bridges.telegram.webhook import Webhook
from core.clock import Clock
from core.ports.bridge import BadRequest, Closed, Inbox, Place, Post, Quote, Sent, Window

_ANY_CHAT = (Window(3, 3.0), Window(30, 1.0, per_channel=False))
_GROUP = Window(20, 61.0)  # a second to spare, since Telegram counts on arrival
_TARGET = re.compile(r"(?P<chat>-?[0-9]{1,19}|@[A-Za-z0-9_]+)(?::(?P<topic>[0-9]{1,10}))?")
_LINK = re.compile(
    r"https://t\.me/(?:c/(?P<id>[0-9]{1,13})|(?P<name>\w+))"
    r"(?:/(?P<topic>[0-9]{1,10}))?(?:/[0-9]+)?/?(?:\?.*)?",
    re.ASCII,
)


@final
class TelegramBridge(ChatBridge[Part]):
    def __init__(self, settings: TelegramSettings, clock: Clock) -> None:
        self._client = Client(settings)
        self._poster = Poster(self._client)
        self._answers = Answers(clock)
        intake = Intake(self._client, self._poster, self._answers)
        self._webhook = Webhook(settings, self._client, intake, clock)
        self._connection = Connection(self._client, intake, self._webhook, clock)

    @property
    def address_hint(self) -> str:
        me = self._connection.me
        # In privacy mode not even a mention is sure to arrive.
        return f"/checkin{me.name}" if me and not me.can_read_all_group_messages else ""

    deletion_leaves_a_mark = False
    can_write_first = False

    def windows(self, place: Place) -> Sequence[Window]:
        return _ANY_CHAT if place.direct else (*_ANY_CHAT, _GROUP)

    async def listen(self, inbox: Inbox) -> None:
        await self._connection.listen(inbox)

    async def webhook(self, request: web.Request) -> web.StreamResponse:
        return await self._webhook.answer(request)

    def render(self, post: Post) -> Sequence[Part]:
        return render(post)

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        return await self._poster.send(place, part)

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        await self._poster.edit(ref, part)

    async def delete(self, place: Place, ref: str) -> None:
        await self._poster.delete(ref)

    async def show_working(self, place: Place) -> None:
        to = Address.parse(place.address)
        # The next send follows a group that has moved.
        with suppress(Migrated), translated():
            await self._client.send_chat_action(to.chat, ChatAction.TYPING, to.topic)

    async def history(self, place: Place, after: float | None, most: int) -> Sequence[Quote] | None:
        return None  # Telegram shows a bot no history

    async def locate(self, target: str) -> Place:
        if link := _LINK.fullmatch(target.strip()):
            # A link leaves out the -100 that begins a supergroup's id.
            group = f"@{link['name']}" if link["name"] else str(-(10**12) - int(link["id"]))
            target = f"{group}:{link['topic']}" if link["topic"] else group
        if not (named := _TARGET.fullmatch(target.strip())):
            raise BadRequest(
                f"{target!r} names no Telegram chat: give a person's or group's id, "
                "GROUP:TOPIC, a link, or a public group's @name"
            )
        try:
            with translated():
                chat = await self._client.get_chat(named["chat"])
        except Migrated as moved:
            return await self.locate(str(moved.chat))
        except Closed as error:
            raise BadRequest(
                f"the bot cannot reach {target}: it must be in the group, "
                f"or the person must have written to it ({error})"
            ) from None
        topic = 0 if link and not chat.is_forum else int(named["topic"] or 0)  # a message's id
        return Address.of(chat.id, topic).place(chat.effective_name)

    async def close(self) -> None:
        self._webhook.close()
        await self._answers.aclose()
        await self._client.disconnect()
