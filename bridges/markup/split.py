"""Dividing blocks between messages, by whatever measure a platform has."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import regex

from bridges.markup.tree import Block, Code, Fence, Link, Prose, Span, Text

Fits = Callable[[Sequence[Block]], bool]

# Where to cut, best first. The last keeps an emoji or an accented letter in one piece.
_LINE, _WORD, _GRAPHEME = regex.compile(r"\n"), regex.compile(r"[^\S\xa0]+"), regex.compile(r"\X")


def split(blocks: Sequence[Block], fits: Fits) -> list[list[Block]]:
    """Runs of blocks that each pass `fits`. A block is cut only if no message could hold it."""
    parts, rest = [], list(blocks)
    while rest:
        part, rest = _fill(rest, fits)
        if part:
            parts.append(part)
    return parts


def _fill(blocks: list[Block], fits: Fits) -> tuple[list[Block], list[Block]]:
    """One message's blocks, and those left over."""
    count = _most(len(blocks), lambda count: fits(blocks[:count]))
    taken, rest = blocks[:count], blocks[count:]
    if not rest:
        return taken, rest
    block = rest[0]
    if fits([block]):
        last = taken[-1]
        if count > 1 and isinstance(last, Prose) and last.heading and fits([last, block]):
            return taken[:-1], [last, *rest]
        return taken, rest

    def room_for(offset: int) -> bool:
        return fits([*taken, _cut(block, offset)[0]])

    room = _most(len(block.text) - 1, room_for)
    offset = next(filter(room_for, _cuts(block, room, anywhere=not taken)), None)
    if offset is not None:
        head, tail = ([piece] if piece.text.strip() else [] for piece in _cut(block, offset))
        return taken + head, tail + rest[1:]
    return (taken, rest) if taken else ([], [_loosened(block), *rest[1:]])


def _most(limit: int, holds: Callable[[int], bool]) -> int:
    """The largest number up to `limit` that holds, or 0, never trying one far beyond it."""
    low, high = 0, min(16, limit)
    while high > low and holds(high):
        low, high = high, min(high * 4, limit)
    return low + bisect_left(range(low + 1, high), True, key=lambda number: not holds(number))


def _cuts(block: Block, room: int, anywhere: bool) -> Iterator[int]:
    """Offsets up to `room` at which the block may be cut, best first."""
    text, whole = block.text[: room + 1], _unbreakable(block, room)

    def after(boundary: regex.Pattern[str]) -> list[int]:
        ends = [found.end() for found in boundary.finditer(text)]
        return [end for end in reversed(ends) if end <= room and end not in whole]

    if isinstance(block, Fence):
        yield from after(_LINE)
    else:
        yield from (end for end in after(_LINE) if end > room // 2)
        yield from sorted(after(_LINE) + after(_WORD), reverse=True)
    if anywhere:
        yield from after(_WORD) + after(_GRAPHEME)
        yield from (end for end in range(room, 0, -1) if end not in whole)


def _starts(block: Prose) -> Iterator[tuple[int, Span]]:
    lengths = (len(span.text) for span in block.spans)
    return zip(accumulate(lengths, initial=0), block.spans, strict=False)


def _unbreakable(block: Block, room: int) -> set[int]:
    """The offsets inside links, times, pings and inline code."""
    if isinstance(block, Fence):
        return set()
    return {
        offset
        for start, span in _starts(block)
        # Code that begins a block has nowhere better to go, and is still code once it is cut.
        if not isinstance(span, Text) and not (isinstance(span, Code) and start == 0)
        for offset in range(start + 1, min(start + len(span.text), room + 1))
    }


def _cut(block: Block, offset: int) -> tuple[Block, Block]:
    if isinstance(block, Fence):
        code = block.text
        return (
            replace(block, text=code[:offset].removesuffix("\n")),
            replace(block, text=code[offset:]),
        )
    head: list[Span] = []
    for index, (start, span) in enumerate(_starts(block)):
        if offset < start + len(span.text):
            if offset > start:
                head.append(replace(span, text=span.text[: offset - start]))
            tail = (replace(span, text=span.text[offset - start :]), *block.spans[index + 1 :])
            return replace(block, spans=tuple(head)), replace(block, spans=tail, marker="")
        head.append(span)
    raise ValueError("the offset is past the end of the block")


def _loosened(block: Block) -> Block:
    """The block in a form that can be cut, when its first span alone overfills a message."""
    match block:
        case Prose(spans=(span, *_)) if not isinstance(span, Text):
            text = span.text
            if isinstance(span, Link) and not span.bare:
                text += f" ({span.url})"
            return replace(block, spans=(Text(text, styles=span.styles), *block.spans[1:]))
    raise ValueError("a message has no room for even one character")
