"""Tables, which no chat service draws: aligned columns if they are narrow, else a list."""

from collections.abc import Sequence
from dataclasses import replace

from rich.cells import cell_len

from bridges.markup.inline import joined
from bridges.markup.tree import Block, Fence, Link, Moment, Prose, Span, Style, Text

Cell = tuple[Span, ...]
Row = Sequence[Cell]

_WIDEST = 60  # columns; a wider code block wraps, and its alignment is lost


def lay_out(rows: Sequence[Row], right_aligned: Sequence[bool]) -> list[Block]:
    """`rows` begins with the header."""
    lines = _aligned(rows, right_aligned)
    live = any(isinstance(span, Link | Moment) for row in rows for cell in row for span in cell)
    if len(rows) > 1 and (live or max(map(cell_len, lines)) > _WIDEST):
        return [_record(rows[0], row) for row in rows[1:]]
    return [Fence("\n".join(lines))]


def _aligned(rows: Sequence[Row], right_aligned: Sequence[bool]) -> list[str]:
    texts = [["".join(span.text for span in cell) for cell in row] for row in rows]
    widths = [max(1, *map(cell_len, column)) for column in zip(*texts, strict=True)]
    texts.insert(1, ["-" * width for width in widths])

    def padded(text: str, width: int, right: bool) -> str:
        padding = " " * (width - cell_len(text))
        return padding + text if right else text + padding

    return ["  ".join(map(padded, row, widths, right_aligned)).rstrip() for row in texts]


def _record(header: Row, row: Row) -> Prose:
    spans: list[Span] = []
    for name, value in zip(header, row, strict=True):
        spans += [replace(span, styles=span.styles | {Style.BOLD}) for span in name]
        spans += [Text(": " if name else ""), *(value or [Text("–")]), Text("\n")]
    return Prose(joined(spans[:-1]))
