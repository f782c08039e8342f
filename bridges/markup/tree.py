"""A message as blocks of spans. Nothing nests deeper, so it can be cut anywhere and stay valid."""

import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto


class Style(Enum):
    BOLD = auto()
    ITALIC = auto()
    STRIKE = auto()


@dataclass(frozen=True)
class Span:
    text: str  # what a person reads, with nothing escaped
    _: KW_ONLY
    styles: frozenset[Style] = frozenset()

    @property
    def plain(self) -> str:
        """All that it says, without markup."""
        return self.text


@dataclass(frozen=True)
class Text(Span):
    """Words. No other span holds a line break."""


@dataclass(frozen=True)
class Code(Span):
    pass


@dataclass(frozen=True)
class Link(Span):
    url: str  # http, https or mailto, with no white space and none of <>|"`

    @property
    def bare(self) -> bool:
        return self.text == self.url

    @property
    def plain(self) -> str:
        return self.url if self.bare else f"{self.text} ({self.url})"


@dataclass(frozen=True)
class Moment(Span):
    """A time. `text` is for where it cannot be shown in the reader's zone."""

    at: int

    @property
    def time_only(self) -> bool:
        """Whether the label gives no date, so that the reader needs none either."""
        return bool(re.fullmatch(r"(?i)\d{1,2}:\d\d( ?[ap]m)?( \S+)?", self.text))


@dataclass(frozen=True)
class Ping(Span):
    """A mention that notifies. `text` is the person's name, without an @."""

    person: str


class Role(Enum):
    """Which part of a `Post` a block came from."""

    BODY = auto()
    TITLE = auto()  # of the folded blocks that follow
    FOLDED = auto()
    FOOTER = auto()


@dataclass(frozen=True, kw_only=True)
class _Placed:
    role: Role = Role.BODY
    quoted: bool = False
    tight: bool = False  # no blank line comes before it


@dataclass(frozen=True)
class Prose(_Placed):
    spans: tuple[Span, ...]
    heading: int = 0  # its level, if it is one
    marker: str = ""  # "•" or "3.", if it begins a list item
    depth: int = 0  # how many list items enclose it, the one it begins aside

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True)
class Fence(_Placed):
    text: str  # never blank, and without the final line break
    language: str = ""  # letters, digits and _+#.- only


Block = Prose | Fence


def pinged(blocks: Iterable[Block]) -> tuple[str, ...]:
    """The people whom these blocks mention."""
    spans = (span for block in blocks if isinstance(block, Prose) for span in block.spans)
    return tuple(span.person for span in spans if isinstance(span, Ping))
