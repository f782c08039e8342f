"""Writing blocks as one platform's markup."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from bridges.markup.tree import (
    Block,
    Code,
    Fence,
    Link,
    Moment,
    Ping,
    Prose,
    Role,
    Span,
    Style,
    Text,
)

_INDENT = "\N{EM SPACE}"  # ordinary spaces would be trimmed, or read as the start of code
_STYLES = tuple(Style)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class Dialect(ABC):
    """A platform's spelling. Arguments named `markup` are written already; all else is raw."""

    line_break = "\n"  # inside a paragraph, and between the items of a list

    @abstractmethod
    def escape(self, text: str) -> str:
        """Text made to show as it is and to ping nobody. Its line breaks stay."""

    @abstractmethod
    def emphasis(self, style: Style, markup: str) -> str:
        """`markup` is on one line, with no white space at either end."""

    @abstractmethod
    def code(self, text: str) -> str: ...

    @abstractmethod
    def fence(self, text: str, language: str) -> str: ...

    @abstractmethod
    def link(self, link: Link) -> str: ...

    @abstractmethod
    def ping(self, ping: Ping) -> str: ...

    def moment(self, moment: Moment) -> str:
        return self.escape(moment.text)

    def quote(self, markup: str) -> str:
        return "\n".join(f"> {line}" for line in markup.split("\n"))

    def folded(self, markup: str) -> str:
        """A folded section, without its title."""
        return markup

    def footer(self, markup: str) -> str:
        return markup

    def write(self, blocks: Sequence[Block]) -> str:
        """The blocks as one text, however long."""
        wrap = {Role.FOLDED: self.folded, Role.FOOTER: self.footer}
        written = ""
        for role, run in groupby(blocks, lambda block: block.role):
            if written:
                written += "\n" if role is Role.FOLDED else "\n\n"
            markup = self._with_quotes(list(run))
            written += wrap[role](markup) if role in wrap else markup
        return written

    def prose(self, block: Prose) -> str:
        """A paragraph, a list item, or a heading, which is bold."""
        spans = block.spans
        if block.heading:
            spans = tuple(replace(span, styles=span.styles | {Style.BOLD}) for span in spans)
        first = _INDENT * block.depth + (f"{block.marker} " if block.marker else "")
        later = _INDENT * (block.depth + bool(block.marker))
        markup = self._styled(list(_unstyled_breaks(spans)), _STYLES)
        return (first + markup.replace("\n", self.line_break + later)).rstrip()

    def _with_quotes(self, blocks: Sequence[Block]) -> str:
        runs = []
        for quoted, run in groupby(blocks, lambda block: block.quoted):
            first, *rest = run
            markup = self._block(first) + "".join(self._gap(b) + self._block(b) for b in rest)
            runs.append(self.quote(markup) if quoted else markup)
        # Without a blank line after it, a quotation may run on.
        return "\n\n".join(runs)

    def _gap(self, block: Block) -> str:
        return self.line_break if block.tight else "\n\n"

    def _block(self, block: Block) -> str:
        if isinstance(block, Fence):
            return self.fence(block.text, block.language)
        return self.prose(block)

    def _styled(self, spans: Sequence[Span], styles: Sequence[Style]) -> str:
        if not styles or not any(span.styles for span in spans):
            return "".join(map(self._span, spans))
        written = ""
        for applies, run in groupby(spans, lambda span: styles[0] in span.styles):
            markup = self._styled(list(run), styles[1:])
            if applies and (inner := markup.strip()):
                markup = markup.replace(inner, self.emphasis(styles[0], inner), 1)
            written += markup
        return written

    def _span(self, span: Span) -> str:
        match span:
            case Code():
                return self.code(span.text)
            case Link():
                return self.link(span)
            case Moment():
                return self.moment(span)
            case Ping():
                return self.ping(span)
        return self.escape(span.text)


def _unstyled_breaks(spans: Sequence[Span]) -> Iterator[Span]:
    """Emphasis cannot cross a line break, so it ends before each."""
    for span in spans:
        if span.styles and "\n" in span.text:
            for text in filter(None, re.split(r"(\n)", span.text)):
                yield Text(text) if text == "\n" else Text(text, styles=span.styles)
        else:
            yield span
