"""A whole `Post` as blocks, with each of its pings placed once."""

import re
from dataclasses import replace

from bridges.markup.inline import joined
from bridges.markup.parse import parse
from bridges.markup.tree import Block, Ping, Prose, Role, Span, Text
from core.ports.bridge import Post


def compose(post: Post) -> list[Block]:
    blocks = _with_pings(parse(post.text), post)
    for section in post.folded:
        title = [
            replace(block, heading=3) if isinstance(block, Prose) else block
            for block in parse(section.title)
        ]
        blocks += [replace(block, role=Role.TITLE) for block in title]
        blocks += [replace(block, role=Role.FOLDED) for block in parse(section.text)]
    blocks += [replace(block, role=Role.FOOTER) for block in parse(post.footer)]
    # No service takes an empty message.
    return blocks or [Prose((Text("…"),))]


def _with_pings(blocks: list[Block], post: Post) -> list[Block]:
    names = {person.id: " ".join(person.name.split()) or person.id for person in post.pings}
    pings = [Ping(name, person) for person, name in names.items()]
    # Longest first, or Ada would take the place of "@Ada Lovelace".
    placed = {p for p in sorted(pings, key=lambda p: -len(p.text)) if _place(p, blocks)}
    front = [span for ping in pings if ping not in placed for span in (ping, Text(" "))]
    if not front:
        return blocks
    match blocks:
        case [Prose(heading=0, marker="", quoted=False) as first, *rest]:
            return [replace(first, spans=joined([*front, *first.spans])), *rest]
    return [Prose(tuple(front[:-1])), *blocks]


def _place(ping: Ping, blocks: list[Block]) -> bool:
    """Put the ping where its name first stands in the prose, if it does."""
    name = re.compile(rf"(?<![\w@])@{re.escape(ping.text)}(?!\w)", re.IGNORECASE)
    for number, block in enumerate(blocks):
        if not isinstance(block, Prose) or block.quoted:
            continue
        spans: list[Span] = list(block.spans)
        for index, span in enumerate(spans):
            if isinstance(span, Text) and (found := name.search(span.text)):
                spans[index : index + 1] = [
                    replace(span, text=span.text[: found.start()]),
                    replace(ping, styles=span.styles),
                    replace(span, text=span.text[found.end() :]),
                ]
                blocks[number] = replace(block, spans=joined(spans))
                return True
    return False
