"""Tables, which no chat service draws: aligned columns if they are narrow, else a list."""

from collections.abc import Sequence
from dataclasses import replace

from rich.cells import cell_len

from bridges.markup.budget import Budget
from bridges.markup.inline import joined
from bridges.markup.tree import Block, Fence, Link, Moment, Prose, Span, Style, Text

Cell = tuple[Span, ...]
Row = Sequence[Cell]

_WIDEST = 60  # columns; a wider code block wraps, and its alignment is lost
_GAP = "  "
_MAX_REPEATED = 5  # Repeating the header may make a table at most this many times longer.


def lay_out(
    rows: Sequence[Row], right_aligned: Sequence[bool], written: str, budget: Budget
) -> list[Block]:
    """`rows` begins with the header, and `written` is their Markdown."""
    header, *body = rows
    texts = [["".join(span.text for span in cell) for cell in row] for row in rows]
    widths = [max(1, *map(cell_len, column)) for column in zip(*texts, strict=True)]
    live = any(isinstance(span, Link | Moment) for row in rows for cell in row for span in cell)
    if not body or not (live or sum(widths) + len(_GAP) * (len(widths) - 1) > _WIDEST):
        return [Fence("\n".join(_aligned(texts, widths, right_aligned)))]
    names = [span.plain for cell in header for span in cell]
    if len(body) * (len(header) + sum(map(len, names))) > _MAX_REPEATED * len(written):
        return [Fence(written)]
    budget.spend(len(body) * (2 * len(header) + len(names)))
    return [_record(header, row) for row in body]


def _aligned(
    texts: Sequence[Sequence[str]], widths: Sequence[int], right_aligned: Sequence[bool]
) -> list[str]:
    rows = [texts[0], ["-" * width for width in widths], *texts[1:]]

    def padded(text: str, width: int, right: bool) -> str:
        padding = " " * (width - cell_len(text))
        return padding + text if right else text + padding

    return [_GAP.join(map(padded, row, widths, right_aligned)).rstrip() for row in rows]


def _record(header: Row, row: Row) -> Prose:
    spans: list[Span] = []
    for name, value in zip(header, row, strict=True):
        spans += [replace(span, styles=span.styles | {Style.BOLD}) for span in name]
        spans += [Text(": " if name else ""), *(value or [Text("–")]), Text("\n")]
    return Prose(joined(spans[:-1]))
