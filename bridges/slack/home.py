"""The app's Home tab, which lists a person's waits with their buttons."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakValueDictionary

from bridges.slack.client import Client
from bridges.slack.dialects import Json
from bridges.slack.render import render
from core.ports.bridge import Inbox, Post, Sender

_MAX_BLOCKS = 100
_DIVIDER = {"type": "divider"}


class Home:
    def __init__(self, inbox: Inbox, client: Client) -> None:
        self._inbox = inbox
        self._client = client
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def show(self, sender: Sender, answer: str | None = None) -> None:
        """The answer to a press goes on top, since the tab has nowhere else for it."""
        # One at a time, or an older list could replace a newer one.
        async with self._locks.setdefault(sender.id, asyncio.Lock()):
            posts = await self._inbox.home(sender)
            blocks = await asyncio.to_thread(_lay_out, [Post(answer), *posts] if answer else posts)
            await self._client.publish_home(sender.id, blocks)


def _lay_out(posts: Sequence[Post]) -> list[Json]:
    blocks: list[Json] = []
    for number, post in enumerate(posts):
        more = _blocks(post)
        if len(blocks) + len(more) + 2 > _MAX_BLOCKS:  # the divider, and the line about the rest
            rest = f"And {len(posts) - number} more. `/checkin list` in a chat shows those there."
            return [*blocks, *_blocks(Post("", footer=rest))]
        blocks += [*more, _DIVIDER]
    return blocks[:-1]


def _blocks(post: Post) -> list[Json]:
    parts = render(replace(post, folded=(), pings=(), files=()))
    return [block for part in parts for block in part.blocks]
