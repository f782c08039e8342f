"""Taking any stretch of a post's blocks, at a cost that depends on that stretch alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from bridges.markup.tree import Block, Code, Fence, Prose, Span, Text


class Slicer:
    """Offsets count in `text`: the blocks as plain text, with a line break after each."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = list(blocks)
        pieces = [
            [span.plain for span in block.spans] if isinstance(block, Prose) else [block.text]
            for block in blocks
        ]
        texts = ["".join(each) + "\n" for each in pieces]
        self.text = "".join(texts)
        self.starts = list(accumulate(map(len, texts), initial=0))  # of each block, then the end
        self._span_starts = [
            list(accumulate(map(len, each), initial=start))
            for each, start in zip(pieces, self.starts, strict=False)
        ]

    def block_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def between(self, start: int, end: int) -> list[Block]:
        """The blocks in that stretch, cut to it. A piece that is only white space is left out."""
        end = self.breakable(start, end)
        numbers = range(self.block_at(start), bisect_left(self.starts, end))
        return [piece for number in numbers if (piece := self._piece(number, start, end))]

    def breakable(self, start: int, end: int) -> int:
        """`end`, or the start of the link, time, ping or inline code that it falls inside."""
        span, at = self._span_at(end)
        # Code that begins a message has nowhere better to go, and is still code once it is cut.
        if span is None or isinstance(span, Text) or (isinstance(span, Code) and at <= start):
            return end
        return at

    def make_plain(self, offset: int) -> None:
        """Turn the span there, which no message can hold, into text that can be cut."""
        number, (span, _) = self.block_at(offset), self._span_at(offset)
        block = self.blocks[number]
        if not isinstance(block, Prose) or span is None or isinstance(span, Text):
            raise ValueError("a message has no room for even one character")
        spans = list(block.spans)
        index = bisect_right(self._span_starts[number], offset) - 1
        spans[index] = Text(span.plain, styles=span.styles)
        self.blocks[number] = replace(block, spans=tuple(spans))

    def _span_at(self, offset: int) -> tuple[Span | None, int]:
        """The span that holds the offset, if one does, and where it starts."""
        number = self.block_at(offset)
        if number < len(self.blocks) and isinstance(block := self.blocks[number], Prose):
            starts = self._span_starts[number]
            if offset < starts[-1]:
                index = bisect_right(starts, offset) - 1
                return block.spans[index], starts[index]
        return None, offset

    def _piece(self, number: int, start: int, end: int) -> Block | None:
        block, starts = self.blocks[number], self._span_starts[number]
        first, last = starts[0], starts[-1]
        if start <= first and last <= end:
            return block
        start, end = max(start, first), min(end, last)
        text = self.text[start:end]
        if not text.strip():
            return None
        if isinstance(block, Fence):
            return replace(block, text=text.removesuffix("\n") if end < last else text)
        low, high = bisect_right(starts, start) - 1, bisect_left(starts, end)
        spans = list(block.spans[low:high])
        for index in {low, high - 1}:
            if starts[index] < start or end < starts[index + 1]:
                kept = self.text[max(start, starts[index]) : min(end, starts[index + 1])]
                spans[index - low] = replace(spans[index - low], text=kept)
        return replace(block, spans=tuple(spans), marker=block.marker if start == first else "")
