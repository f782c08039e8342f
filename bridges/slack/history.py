"""What others have said in a thread."""

from dataclasses import replace

from bridges.slack.client import Client
from bridges.slack.directory import Directory
from bridges.slack.places import Address
from bridges.slack.quotes import readable, whole
from bridges.slack.text import without_mention
from core.ports.bridge import Quote, Relation


async def read_history(
    client: Client, directory: Directory, at: Address, after: float | None, most: int
) -> list[Quote]:
    if not at.thread:  # it is not open yet, or is a direct chat, all of which the bot has heard
        return []
    bot = await client.own_user_id()
    messages = await client.messages_with_root(at, f"{after or 0:.6f}")
    spoken = [message for message in messages if message.is_spoken and message.user != bot]
    since = after or 0
    changed = [each for each in spoken if max(float(each.ts), each.edited_at or 0) > since]
    root = [message for message in changed[:1] if message.ts == at.thread]
    replies = changed[len(root) :]
    latest = replies[max(len(replies) - most, 0) :]
    quotes = (whole(at.channel, message, Relation.FOLLOWS) for message in (*root, *latest))
    said = [replace(quote, text=without_mention(quote.text, bot)) for quote in quotes]
    return await readable([quote for quote in said if quote.text], directory)
