"""What others have said in a thread, which takes a scope that an administrator must approve."""

import logging
import re
from datetime import UTC, datetime
from typing import Any

from bridges.google_chat.client import Client
from bridges.google_chat.errors import Forbidden, ProjectNotSetUp
from bridges.google_chat.inbound import quotes_in
from bridges.google_chat.places import opens_thread, thread_of
from bridges.google_chat.text import shown
from bridges.google_chat.wire import Message, Wire
from bridges.quotes import author, forwarded, lines
from core.ports.bridge import Place, Quote, Relation, TokenRefused

log = logging.getLogger(__name__)

HISTORY_SCOPE = "https://www.googleapis.com/auth/chat.app.messages.readonly"
_PAGE_SIZE = 100
_MAX_PAGES = 5
# Chat does not tell an app its own user id, so its posts are recognised by the ids that it gave
# them.
_OWN_ID = re.compile(r"client-[0-9a-f]{8}-[0-9a-f]{4}-5[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")


class _Page(Wire):
    messages: tuple[Message, ...] = ()
    next_page_token: str | None = None


class History:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def read(self, place: Place, after: float | None, most: int) -> list[Quote] | None:
        if place.direct or opens_thread(place):  # the app has heard all that there is
            return []
        try:
            messages = await self._latest(place, after, most)
            if after is None and thread_of(place):
                first = await self._page(place, None, pageSize=1)
                messages = [*(m for m in first.messages if m not in messages), *messages]
        except (Forbidden, ProjectNotSetUp, TokenRefused) as refusal:
            log.warning("A thread could not be read; see checkback doctor: %s", refusal)
            return None
        quotes = (_quote(message) for message in messages if not _is_own(message))
        return [quote for quote in quotes if quote.text]

    async def _latest(self, place: Place, after: float | None, most: int) -> list[Message]:
        found: list[Message] = []
        token = None
        for _ in range(_MAX_PAGES):
            page = await self._page(
                place, after, pageSize=_PAGE_SIZE, pageToken=token, orderBy="create_time DESC"
            )
            found += [message for message in page.messages if not _is_own(message)]
            if len(found) >= most or not (token := page.next_page_token):
                break
        return found[:most][::-1]

    async def _page(self, place: Place, after: float | None, **options: Any) -> _Page:
        terms = []
        if after is not None:
            terms.append(f'create_time > "{datetime.fromtimestamp(after, UTC).isoformat()}"')
        if thread := thread_of(place):
            terms.append(f"thread.name = {thread}")
        query = {"parent": place.channel, "filter": " AND ".join(terms) or None, **options}
        return _Page.model_validate(await self._client.call("spaces.messages.list", **query))


def _is_own(message: Message) -> bool:
    return message.sender.type == "BOT" and bool(
        _OWN_ID.fullmatch(message.client_assigned_message_id)
    )


def _quote(message: Message) -> Quote:
    name = author(message.sender.display_name, is_bot=message.sender.type == "BOT").strip()
    forwards = (
        forwarded(quote) for quote in quotes_in(message) if quote.relation is Relation.FORWARDS
    )
    text = lines(shown(message), *forwards)
    return Quote(Relation.FOLLOWS, name, text, message.name, message.sent_at)
