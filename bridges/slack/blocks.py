"""The words in other people's blocks and attachments, in the form that `as_typed` reads."""

import html

from pydantic import JsonValue

from bridges.quotes import lines, link
from bridges.slack.wire import Attachment

# In reading order. Slack keeps adding kinds of block, and builds them from these same fields.
_FIELDS = (
    "title",
    "subtitle",
    "text",
    "body",
    "description",
    "fields",
    "elements",
    "child_blocks",
    "accessory",
    "actions",
)
_ADDRESSES = ("url", "title_url", "video_url")


def words_in(node: JsonValue) -> str:
    """A block, an element, or a list of either."""
    match node:
        case str():
            return _escaped(node)
        case list():
            return lines(*map(words_in, node))
        case {"type": "mrkdwn", "text": str(text)}:
            return text
        case {"type": "rich_text_section", "elements": list(spans)}:
            return "".join(map(_span, spans))
        case {"type": "rich_text_quote", "elements": list(spans)}:
            return "&gt; " + "".join(map(_span, spans))
        case {"type": "rich_text_preformatted", "elements": list(spans)}:
            return f"```{''.join(map(_span, spans))}```"
        case {"type": "rich_text_list", "elements": list(items)}:
            return lines(*(f"• {words_in(item)}" for item in items))
        case {"rows": list(rows)}:
            cells = (map(words_in, row) for row in rows if isinstance(row, list))
            return lines(*map(" | ".join, cells))
        case {"type": "image", "block_id": _, "image_url": str(url), "alt_text": str(words)}:
            return _linked(_escaped(words), url)  # only a block has an id: the others are icons
        case dict():
            words = lines(*(words_in(node.get(field)) for field in _FIELDS))
            return _linked(words, next((str(node[k]) for k in _ADDRESSES if node.get(k)), ""))
    return ""


def words_of(attachment: Attachment) -> str:
    body = lines(
        attachment.pretext,
        "" if attachment.is_message else attachment.author_name,
        _linked(attachment.title, attachment.title_link),
        attachment.text or words_in(attachment.message_blocks),
        *(": ".join(filter(None, [field.title, field.value])) for field in attachment.fields),
        words_in(attachment.blocks),
        words_in(attachment.actions),
    )
    address = attachment.from_url or attachment.image_url
    return lines(
        body or attachment.fallback,
        "" if attachment.is_message else attachment.footer,
        "" if address == attachment.title_link else _linked("", address),
    )


def _span(span: JsonValue) -> str:
    match span:
        case {"type": "link", "url": str(url), "text": str(label)}:
            return _linked(_escaped(label), url)
        case {"text": str(text), "style": {"code": True}}:
            return f"`{_escaped(text)}`"
        case {"user_id": str(user)}:
            return f"<@{user}>"
        case {"channel_id": str(channel)}:
            return f"<#{channel}>"
        case {"usergroup_id": str(group)}:
            return f"<!subteam^{group}>"
        case {"type": "broadcast", "range": str(crowd)}:
            return f"<!{crowd}>"
        case {"type": "emoji", "name": str(name)}:
            return f":{name}:"
        case {"type": "date", "fallback": str(text)}:
            return _escaped(text)
    return words_in(span)


def _linked(label: str | None, url: str | None) -> str:
    return link(label or "", _escaped(url or ""))


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)
