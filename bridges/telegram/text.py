"""A message's words as they were typed, from its entities or from a rich message's blocks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from telegram import Message, MessageEntity, User

from bridges.quotes import lines, link

# The apps turn these marks into formatting, even the bars in "a || b || c".
_MARKS: dict[str, tuple[str, str]] = {
    MessageEntity.BOLD: ("**", "**"),
    MessageEntity.ITALIC: ("__", "__"),
    MessageEntity.STRIKETHROUGH: ("~~", "~~"),
    MessageEntity.SPOILER: ("||", "||"),
    MessageEntity.CODE: ("`", "`"),
    MessageEntity.BLOCKQUOTE: ("> ", "\n"),
    MessageEntity.EXPANDABLE_BLOCKQUOTE: ("> ", "\n"),
    MessageEntity.TEXT_MENTION: ("@", ""),
}
_OWN_MENTION = "\0"  # Telegram lets none into a message
# Where the kinds of rich text and blocks keep their words, in reading order.
_RICH_FIELDS = ("summary", "text", "alternative_text", "expression", "caption", "credit")


def as_typed(message: Message, me: User) -> str:
    """The text with its formatting as the marks that were typed, and without the bot's name."""
    if rich := _rich_message(message):
        return _without_own_mention(_rich(rich, me))
    entities = message.entities or message.caption_entities
    return with_marks(message.text or message.caption or "", entities, me)


def mentions(message: Message, me: User) -> list[bool]:
    """For each mention in the message, whether it is of the bot."""
    kinds = (MessageEntity.MENTION, MessageEntity.TEXT_MENTION)
    marked = message.parse_entities() | message.parse_caption_entities()
    return [
        *(_is_me(entity, text, me) for entity, text in marked.items() if entity.type in kinds),
        *(_names_me(node, me) for node in rich_nodes(message) if node.get("type") in kinds),
    ]


def usernames_in(message: Message, me: User) -> list[str]:
    """Each with its @, and without the bot's own."""
    marked = message.parse_entities() | message.parse_caption_entities()
    names = [text for entity, text in marked.items() if entity.type == MessageEntity.MENTION]
    return [name for name in names if name.lower() != me.name.lower()]


def rich_nodes(message: Message) -> Iterator[dict[str, Any]]:
    """Every object in a rich message, outermost first."""

    def within(node: object) -> Iterator[dict[str, Any]]:
        if isinstance(node, dict):
            yield node
            node = list(node.values())
        for child in node if isinstance(node, list) else ():
            yield from within(child)

    return within(_rich_message(message))


def with_marks(text: str, entities: Sequence[MessageEntity], me: User) -> str:
    units = text.encode("utf-16-le", "replace")

    def between(start: int, end: int) -> str:
        return units[2 * start : 2 * end].decode("utf-16-le", "replace")

    marks: dict[int, str] = defaultdict(str, {0: "", len(units) // 2: ""})
    own_mentions = set()
    for entity in sorted(entities, key=lambda entity: (entity.offset, -entity.length)):
        start, end = entity.offset, entity.offset + entity.length
        if _is_me(entity, between(start, end), me):
            own_mentions.add((start, end))
            before, after = "", ""
        elif entity.url and entity.url != between(start, end):
            before, after = "", f" ({entity.url})"
        else:
            before, after = _marks(entity.type, entity.language)
        marks[start] += before
        marks[end] = after + marks[end]
    edges = sorted(marks)
    return _without_own_mention(
        "".join(
            marks[start] + (_OWN_MENTION if (start, end) in own_mentions else between(start, end))
            for start, end in zip(edges, [*edges[1:], edges[-1]], strict=True)
        )
    )


def _without_own_mention(text: str) -> str:
    return re.sub(rf"{_OWN_MENTION}[,:]?[ \xa0]?", "", text).strip()


def _marks(kind: str, language: str | None) -> tuple[str, str]:
    if kind == MessageEntity.PRE:
        return f"```{language or ''}\n", "\n```"
    return _MARKS.get(kind, ("", ""))


def _is_me(entity: MessageEntity, text: str, me: User) -> bool:
    if entity.type == MessageEntity.MENTION:
        return text.lower() == me.name.lower()
    return entity.user == me


def _rich_message(message: Message) -> object:
    """It is newer than the SDK, which leaves it as JSON."""
    return message.api_kwargs.get("rich_message")


def _names_me(node: object, me: User) -> bool:
    match node:
        case {"type": "mention", "username": str(name)}:
            return f"@{name.lstrip('@')}".lower() == me.name.lower()
        case {"type": "text_mention", "user": {"id": me.id}}:
            return True
    return False


def _rich(node: object, me: User) -> str:
    """Goes by fields more than by types, so that a kind that is added later keeps its words."""
    match node:
        case str():
            return node
        case list():
            return "".join(_rich(child, me) for child in node)
        case dict() if _names_me(node, me):
            return _OWN_MENTION
        case dict():
            return _marked_up(node, _rich_contents(node, me))
    return ""


def _marked_up(node: dict[str, Any], contents: str) -> str:
    if "url" in node:
        return link(contents, node["url"])
    if "label" in node:  # of a list's item
        box = ("[x] " if node.get("is_checked") else "[ ] ") if "has_checkbox" in node else ""
        return f"{node['label']} {box}" + contents.replace("\n", "\n  ")
    before, after = _marks(node.get("type", ""), node.get("language"))
    return before + contents + after


def _rich_contents(node: dict[str, Any], me: User) -> str:
    return lines(
        *(_rich(node.get(field), me) for field in _RICH_FIELDS),
        *(_stacked(node.get(field, []), me) for field in ("blocks", "items", "buttons")),
        *(" | ".join(_rich(cell, me) for cell in row) for row in node.get("cells", [])),
    )


def _stacked(blocks: Sequence[object], me: User) -> str:
    return lines(*(_rich(block, me) for block in blocks))
