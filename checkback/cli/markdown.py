"""A post's Markdown as terminal text, with its times in this machine's zone."""

import shutil
from datetime import UTC, datetime
from typing import TextIO

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console
from rich.markdown import Markdown
from rich.segment import Segment, Segments
from rich.theme import Theme

from bridges.markup.budget import Budget, OverBudget, count_steps
from checkback.cli.screen import harmless, has_colour, local_time
from core.ports.bridge import TIME_SCHEME

# Rich's own parser takes <this> for HTML and drops it.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# As in chat, "[ERROR]: timeout" is no link's definition, and reading has a limit.
_PARSER.disable("reference").use(count_steps)
_ANY_BACKGROUND = Theme({"markdown.code": "cyan"})


def drawn(text: str, stream: TextIO) -> str:
    text = harmless(text)
    markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False)  # so that a target is seen
    try:
        markdown.parsed = _PARSER.parse(text, {"budget": Budget(text)})
    except OverBudget:
        return text.strip("\n")
    for token in markdown.parsed:
        token.children = token.children and _for_the_terminal(token.children)
    unwrapped = max([80, *(len(line) + 40 for line in text.splitlines())])
    console = Console(
        width=shutil.get_terminal_size().columns if stream.isatty() else unwrapped,
        color_system="standard" if has_colour(stream) else None,
        theme=_ANY_BACKGROUND,
    )
    with console.capture() as captured:
        for line in console.render_lines(markdown, pad=False):
            console.print(Segments([*_trimmed(line), Segment.line()]), end="")
    return captured.get().strip("\n")


def finished_blocks(text: str) -> str:
    """The part of a text still arriving whose look can no longer change."""
    try:
        tokens = _PARSER.parse(text, {"budget": Budget(text)})
    except OverBudget:
        return ""
    starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
    lines = text.split("\n")
    # Only a blank line settles it: a line that has just begun may yet join the block above.
    settled = [start for start in starts if 0 < start <= len(lines) and not lines[start - 1]]
    return "\n".join(lines[: max(settled, default=0)])


def _for_the_terminal(inline: list[Token]) -> list[Token]:
    kept, in_time = [], False
    for token in inline:
        if in_time:
            in_time = token.type != "link_close"
        elif moment := _moment(token):
            kept.append(Token("text", "", 0, content=local_time(moment.timestamp())))
            in_time = True
        else:
            kept.append(token.copy(type="hardbreak") if token.type == "softbreak" else token)
    return kept


def _moment(token: Token) -> datetime | None:
    target = str(token.attrs.get("href", ""))
    seconds = target.removeprefix(TIME_SCHEME)
    if target != seconds and seconds.isdecimal() and len(seconds) < 12:
        return datetime.fromtimestamp(int(seconds), UTC)
    return None


def _trimmed(line: list[Segment]) -> list[Segment]:
    while line and not line[-1].text.strip():
        line.pop()
    return [*line[:-1], line[-1]._replace(text=line[-1].text.rstrip())] if line else []
