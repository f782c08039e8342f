"""What a message shows besides its typed text, and whole messages, as quotes for the agent."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bridges.quotes import author, forwarded, lines
from bridges.slack.blocks import words_in, words_of
from bridges.slack.directory import Directory
from bridges.slack.text import as_typed
from bridges.slack.wire import Attachment, File, Message
from core.ports.bridge import Quote, Relation


def key_of(channel: str, ts: str) -> str:
    """A mention comes as two events with different ids, but with one `ts`."""
    return f"{channel}:{ts}"


def shown_with(message: Message) -> list[Quote]:
    """Its blocks, forwards and attachments. Like `whole`, it leaves the text for `readable`."""
    own = Quote(Relation.EMBEDS, "", _beyond_the_text(message))
    return [quote for quote in (own, *map(_attached, message.attachments)) if quote.text]


def whole(channel: str, message: Message, relation: Relation) -> Quote:
    shown = [
        forwarded(quote) if quote.relation is Relation.FORWARDS else quote.text
        for quote in shown_with(message)
    ]
    # Beside blocks, a bot's text is for notifications, and often repeats them.
    repeated = bool(message.bot_id) and _says(lines(*shown), message.text)
    text = lines("" if repeated else message.text, *shown, _listed(message.files))
    key = key_of(channel, message.ts)
    return Quote(relation, _author(message), text, key, float(message.ts), message.edited_at)


async def readable(quotes: Sequence[Quote], directory: Directory) -> list[Quote]:
    names = await directory.names_in([*(q.author for q in quotes), *(q.text for q in quotes)])
    return [
        replace(
            quote,
            author=as_typed(quote.author, names).removeprefix("@"),
            text=as_typed(quote.text, names).strip(),
        )
        for quote in quotes
    ]


def _beyond_the_text(message: Message) -> str:
    """Slack repeats what was typed as a block of rich text."""
    typed = bool(message.text) and not message.bot_id
    words = words_in([b for b in message.blocks if not (typed and b.get("type") == "rich_text")])
    return "" if _says(message.text, words) else words


def _says(text: str, part: str) -> bool:
    """Whether `text` has all of `part`, whatever their markup."""
    whole_words, part_words = (re.findall(r"[^\W_]+", as_typed(t, {})) for t in (text, part))
    return bool(part_words) and f" {' '.join(part_words)} " in f" {' '.join(whole_words)} "


def _attached(attachment: Attachment) -> Quote:
    text = lines(words_of(attachment), _listed(attachment.files))
    if not attachment.is_message:
        return Quote(Relation.EMBEDS, "", text)
    name = attachment.author_name or _mention(attachment.author_id)
    return Quote(Relation.FORWARDS, name, text, sent_at=attachment.sent_at)


def _author(message: Message) -> str:
    app = message.username or message.bot_name
    return author(app or _mention(message.user) or "An app", is_bot=bool(app or message.bot_id))


def _mention(user_id: str | None) -> str:
    return f"<@{user_id}>" if user_id else ""


def _listed(files: Sequence[File]) -> str:
    return lines(*(f"(attached: {words_in(file.name) or 'a file'})" for file in files))
