"""Finding who is behind an @username, which the Bot API has no call for."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from telegram import Message, User

from bridges.telegram.client import Client
from bridges.telegram.errors import translated
from bridges.telegram.inbound import mention_of
from bridges.telegram.text import usernames_in
from core.ports.bridge import Commanded, DeliveryError, Inbox, Reach, Said

log = logging.getLogger(__name__)

_MOST_ASKED = 30
_LOOKUP_SECONDS = 3.0


class Usernames:
    """Looks up the usernames of people who are let in but have not written yet."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._members: dict[str, User] = {}

    async def added_to(
        self, event: Said | Commanded, message: Message, inbox: Inbox, me: User
    ) -> Said | Commanded:
        typed = {name.lower(): name for name in usernames_in(message, me)}
        overheard = isinstance(event, Said) and event.reach == Reach.OVERHEARD
        if not typed or overheard or event.place.direct or not await inbox.admits(event.sender.id):
            return event
        unmet = await inbox.without_handle()
        unasked = [who for who in unmet if who not in self._members and who.isdecimal()]
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOOKUP_SECONDS):
                await asyncio.gather(*(self._ask(message, who) for who in unasked[:_MOST_ASKED]))
        users = (self._members[who] for who in unmet if who in self._members)
        found = [
            mention_of(user, typed[user.name.lower()])
            for user in users
            if user.username and user.name.lower() in typed
        ]
        return replace(event, mentioned=(*event.mentioned, *found))

    async def _ask(self, message: Message, user_id: str) -> None:
        try:
            with translated():
                member = await self._client.get_chat_member(message.chat_id, int(user_id))
        except DeliveryError as error:
            log.debug("Telegram does not say who %s is: %s", user_id, error)
        else:
            self._members[user_id] = member.user
