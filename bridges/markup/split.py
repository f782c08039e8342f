"""Dividing blocks between messages, by whatever measure a platform has.

Measuring a message means rendering it, so the search starts near the likely size and tries only a
few lengths.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

import regex

from bridges.markup.slicing import Slicer
from bridges.markup.tree import Block, Prose

Fits = Callable[[Sequence[Block]], bool]

# Where to cut, best first. The last keeps an emoji or an accented letter in one piece.
_LINE = regex.compile(r"\n", regex.REVERSE)
_WORD = regex.compile(r"[^\S\xa0]+", regex.REVERSE)
_GRAPHEME = regex.compile(r"\X")

_PRECISION = 128  # The search may stop when a message is within 1/128 of full.


def split(blocks: Sequence[Block], fits: Fits) -> list[list[Block]]:
    """Runs of blocks that each pass `fits`. A block is cut only if no message could hold it."""
    return list(_Splitter(Slicer(blocks), fits).runs())


class _Splitter:
    def __init__(self, slicer: Slicer, fits: Fits) -> None:
        self._slicer = slicer
        self._fits = fits
        self._guess = 2000  # how many characters the next message will hold

    def runs(self) -> Iterator[list[Block]]:
        slicer, start = self._slicer, 0
        while start < len(slicer.text):
            reach = self._furthest_fit(start, len(slicer.text))
            self._guess = max(1, reach - start)
            ends = self._ends(start, slicer.breakable(start, reach))
            end = next(
                (end for end in ends if end == reach or self._fits_between(start, end)), start
            )
            if end == start:
                slicer.make_plain(start)
            elif run := slicer.between(start, end):
                yield run
            start = end

    def _fits_between(self, start: int, end: int) -> bool:
        run = self._slicer.between(start, end)
        return not run or self._fits(run)

    def _furthest_fit(self, start: int, limit: int) -> int:
        """About how far a message from `start` can go. It is `limit` if all up to there fits."""
        low, high = start, limit + 1  # the first fits, and the second does not
        end, step = min(start + self._guess, limit), self._guess // _PRECISION or 1
        while high - low > 1 and (high > limit or high - low > (low - start) // _PRECISION):
            if self._fits_between(start, end):
                low, end = end, min(end + step, limit)
            else:
                high, end = end, end - step
            step *= 2
            if not low < end < high:
                end, step = (low + high) // 2, high - low
        return low

    def _ends(self, start: int, reach: int) -> Iterator[int]:
        """Where a message from `start` may end, up to `reach`, best first."""
        slicer = self._slicer
        number = slicer.block_at(reach)
        if number == len(slicer.blocks) or reach == slicer.starts[number + 1] - 1:
            yield slicer.starts[min(number + 1, len(slicer.blocks))]
            return
        first, last = slicer.starts[number : number + 2]
        if first <= start:
            yield from self._cuts(start, start, reach)
            yield from self._cuts_anywhere(start, reach)
            return
        if self._furthest_fit(first, last) < last:
            yield from self._cuts(start, first, reach)
        elif isinstance(above := slicer.blocks[number - 1], Prose) and above.heading:
            heading = slicer.starts[number - 1]
            if heading > start and self._fits_between(heading, last):
                yield heading
        yield first
        yield reach

    def _cuts(self, start: int, first: int, reach: int) -> Iterator[int]:
        """The good places to cut the block that goes on from `first`."""
        lines = self._after(_LINE, start, first, reach)
        if isinstance(self._slicer.blocks[self._slicer.block_at(first)], Prose):
            yield from takewhile(lambda end: end > (first + reach) // 2, lines)
            yield from self._after(_WORD, start, first, reach)
        yield from lines

    def _cuts_anywhere(self, start: int, reach: int) -> Iterator[int]:
        yield from self._after(_WORD, start, start, reach)
        text = self._slicer.text[start : reach + 1]
        ends = [start + found.end() for found in _GRAPHEME.finditer(text)]
        yield from (end for end in reversed(ends) if self._may_cut(start, end, reach))
        yield reach

    def _after(self, gap: regex.Pattern[str], start: int, first: int, reach: int) -> Iterator[int]:
        ends = (found.end() for found in gap.finditer(self._slicer.text, first, reach + 1))
        return (end for end in ends if self._may_cut(start, end, reach))

    def _may_cut(self, start: int, end: int, reach: int) -> bool:
        return end <= reach and self._slicer.breakable(start, end) == end
