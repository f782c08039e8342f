"""A whole `Post` as blocks, with each of its pings placed once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bridges.markup.inline import joined
from bridges.markup.parse import parse
from bridges.markup.tree import Block, Ping, Prose, Role, Span, Text
from core.ports.bridge import Post

_AT_SIGN, _LETTER = re.compile(r"(?<![\w@])@"), re.compile(r"\w")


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
    placer = _Placer(pings)
    blocks = [placer.place_in(block) for block in blocks]
    front = [span for ping in pings if ping not in placer.placed for span in (ping, Text(" "))]
    if not front:
        return blocks
    match blocks:
        case [Prose(heading=0, marker="", quoted=False) as first, *rest]:
            return [replace(first, spans=joined([*front, *first.spans])), *rest]
    return [Prose(tuple(front[:-1])), *blocks]


class _Placer:
    """Puts each ping where its name first stands in the prose, in one pass for all of them."""

    def __init__(self, pings: Sequence[Ping]) -> None:
        self.placed: set[Ping] = set()
        self._by_name: dict[str, list[Ping]] = {}
        for ping in reversed(pings):
            self._by_name.setdefault(ping.text.lower(), []).append(ping)
        # Longest first, or Ada would take the place of "@Ada Lovelace".
        self._lengths = sorted({len(ping.text) for ping in pings}, reverse=True)

    def place_in(self, block: Block) -> Block:
        if not self._lengths or not isinstance(block, Prose) or block.quoted:
            return block
        return replace(block, spans=joined(s for span in block.spans for s in self._divided(span)))

    def _divided(self, span: Span) -> Iterator[Span]:
        done = 0
        for sign in _AT_SIGN.finditer(span.text) if isinstance(span, Text) else ():
            if sign.start() >= done and (ping := self._take(span.text, sign.end())):
                yield replace(span, text=span.text[done : sign.start()])
                yield replace(ping, styles=span.styles)
                done = sign.end() + len(ping.text)
        yield replace(span, text=span.text[done:]) if done else span

    def _take(self, text: str, start: int) -> Ping | None:
        for length in self._lengths:
            pings = self._by_name.get(text[start : start + length].lower())
            if pings and not _LETTER.match(text, start + length):
                self.placed.add(pings[-1])
                return pings.pop()
        return None
