"""Telegram's reading of a bot's HTML, and its marking of what people type."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

_TAGS = {"b", "i", "s", "u", "a", "code", "pre", "blockquote", "tg-time", "tg-spoiler"}
_OPAQUE = {"a", "code", "pre", "tg-time"}  # no mention is looked for inside these
_HANDLE = r"(?<!\w)@[A-Za-z0-9_]{3,32}(?!\w)"
_TYPED = re.compile(rf"(?P<bot_command>(?<!\S)/\w+(?:@\w+)?(?!\S))|(?P<mention>{_HANDLE})")


class BadMarkup(Exception):
    pass


@dataclass
class Reading:
    text: str = ""
    ids: list[str] = field(default_factory=list)  # people mentioned by id
    handles: list[str] = field(default_factory=list)  # live @usernames


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.reading = Reading()
        self.open = []
        self.entities = 0
        self.exposed = ""

    def handle_starttag(self, tag, attrs):
        if tag not in _TAGS or (tag == "blockquote" and tag in self.open):
            raise BadMarkup(f'can\'t parse entities: Unsupported start tag "{tag}"')
        self.entities += 1
        href = dict(attrs).get("href", "")
        if person := re.fullmatch(r"tg://user\?id=(\d+)", href):
            self.reading.text += "@"
            self.reading.ids += [person[1]] if self.entities <= 100 else []
        elif tag == "a" and not re.match(r"(?i)https?://[^/]+\.", href):
            tag = "dropped a"
        self.open.append(tag)

    def handle_endtag(self, tag):
        if not self.open or self.open.pop().removeprefix("dropped ") != tag:
            raise BadMarkup("can't parse entities: Unmatched end tag")

    def handle_data(self, data):
        self.reading.text += data
        self.exposed += re.sub(r"@", " ", data) if _OPAQUE.intersection(self.open) else data


def read_html(source):
    """What people see of a message, with a mention by id as @Name. Raises `BadMarkup`."""
    if len(source.encode()) > 32_768:
        raise BadMarkup("text is too long")
    if re.search(r"<(?!/?[a-z][^<>]*>)", source):
        raise BadMarkup("can't parse entities: Unclosed start tag")
    reader = _Reader()
    reader.feed(source)
    reader.close()
    reading = reader.reading
    if reader.open:
        raise BadMarkup("can't parse entities: Can't find end tag")
    if not reading.text.strip():
        raise BadMarkup("text must be non-empty")
    if len(reading.text) - len(reading.ids) > 4096:
        raise BadMarkup("message is too long")
    reading.handles = re.findall(_HANDLE, reader.exposed)
    return reading


def entity(text, kind, start, end, **more):
    """An entity over `text[start:end]`. Telegram counts in UTF-16 units."""
    offset, length = (
        len(part.encode("utf-16-le")) // 2 for part in (text[:start], text[start:end])
    )
    return {"type": kind, "offset": offset, "length": length, **more}


def typed_entities(text):
    return [entity(text, found.lastgroup, *found.span()) for found in _TYPED.finditer(text)]
