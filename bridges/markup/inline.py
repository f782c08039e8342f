"""markdown-it's inline tokens as spans."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from urllib.parse import unquote

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from bridges.markup.tree import Code, Link, Moment, Span, Style, Text
from core.ports.bridge import TIME_SCHEME

_STYLES = {"strong": Style.BOLD, "em": Style.ITALIC, "s": Style.STRIKE}
_MOMENT = re.compile(rf"{TIME_SCHEME}([1-9][0-9]{{0,9}})(?:\.[0-9]+)?")
# Any other scheme could be a mention in disguise, such as tg://user or !channel.
_LINKABLE = re.compile(r"(?:https?://|mailto:)\S+", re.IGNORECASE)
_SCHEME = re.compile(r"(?<![A-Za-z0-9])https?\Z")
_URL_CHARACTER = r"""[^\s<>|"`\\()\[\]，。、；：！？（）“”]"""
_AFTER_SCHEME = re.compile(
    rf"://(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*\)|\[{_URL_CHARACTER}*\])+(?<![.,:;!?*_~'’…])"
)


def bare_url(state: StateInline, silent: bool) -> bool:
    """A parser rule that takes a URL whole, so that its `_` and `*` are not read as emphasis."""
    if silent or state.linkLevel or state.src[state.pos] != ":":
        return False
    scheme = _SCHEME.search(state.pending[-len(" https") :])
    if not scheme or not (rest := _AFTER_SCHEME.match(state.src, state.pos, state.posMax)):
        return False
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("bare_url", "", 0).content = scheme[0] + rest[0]
    state.pos = rest.end()
    return True


def read_spans(tokens: Sequence[Token] | None) -> tuple[Span, ...]:
    return joined(_spans(iter(tokens or ())))


def joined(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Neighbouring text as one span, so that a dialect sees whole words when it escapes."""
    result: list[Span] = []
    filled = (span for span in spans if span.text)
    for (is_text, styles), run in groupby(filled, lambda s: (isinstance(s, Text), s.styles)):
        alike = list(run)
        result += [Text("".join(span.text for span in alike), styles=styles)] if is_text else alike
    return tuple(result)


def _spans(tokens: Iterator[Token]) -> Iterator[Span]:
    depths: Counter[Style] = Counter()
    styles: frozenset[Style] = frozenset()
    for token in tokens:
        if token.tag in _STYLES:
            depths[_STYLES[token.tag]] += token.nesting
            styles = frozenset(style for style, depth in depths.items() if depth)
        elif token.type != "text" or token.content:
            for span in _leaves(token, tokens):
                yield replace(span, styles=span.styles | styles) if styles else span


def _leaves(token: Token, following: Iterator[Token]) -> Iterable[Span]:
    match token.type:
        case "link_open":
            label = list(takewhile(lambda inner: inner.type != "link_close", following))
            return _link(token, "href", label)
        case "image":
            return _link(token, "src", token.children)
        case "bare_url":
            return [Link(token.content, token.content)]
        case "code_inline":
            return [Code(token.content) if token.content.strip() else Text(token.content)]
        case "softbreak" | "hardbreak":
            return [Text("\n")]
    return [Text(token.content)]


def _link(token: Token, attribute: str, children: Sequence[Token] | None) -> Iterator[Span]:
    url, spans = str(token.attrs[attribute]), read_spans(children)
    # A badge is an image inside a link: its words stay, and the outer address wins.
    label = " ".join("".join(span.text for span in spans).split())
    if label and (moment := _MOMENT.fullmatch(url)):
        yield Moment(label, int(moment[1]))
    elif _LINKABLE.fullmatch(url):
        yield Link(label or url, url)
    else:
        yield from spans
        if (target := unquote(url)) and target != label:
            yield Text(f" ({target})" if label else target)
    if title := token.attrs.get("title"):
        yield Text(f" ({title})")
