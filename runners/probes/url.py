"""A watch on a web address."""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from html import unescape
from http.client import responses
from typing import Any

from yarl import URL

from core.clock import Clock
from core.errors import Refused
from core.ports.probe import Reading, Verdict
from runners.probes.addresses import is_plainly_private
from runners.probes.alternatives import unquote
from runners.probes.conditions import (
    Changes,
    Code,
    Compares,
    Condition,
    Contains,
    ContentCondition,
    State,
    StopsChanging,
    say_content,
)
from runners.probes.content import (
    is_absence,
    is_status,
    judge,
    judge_change,
    met_if,
    tells_outcome,
    with_trouble,
)
from runners.probes.failures import Broken, Unanswered
from runners.probes.search import one_line, search
from runners.probes.trouble import find_trouble
from runners.probes.web import MAX_BYTES, Page, Web

_MARKUP = re.compile(
    r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)|<[a-z/!][^<>]*>", re.I | re.S
)
_LINE_BREAK = re.compile(r"</?(?:p|div|br|li|tr|h[1-6]|pre|title|section|dt|dd)\b", re.I)
_TAG = re.compile(r"(?<!\(\?)(?<!\(\?P)<")  # and not a regular expression's "(?<"
_MISSING = (404, 410)
_MOST_QUOTED = 300


def read_url(target: str) -> URL:
    """The address as it was pasted or typed, with or without its scheme."""
    text = unquote(target).removeprefix("<").removesuffix(">")
    with suppress(ValueError):
        url = URL(text if "://" in text else f"https://{text}")
        if url.scheme in ("http", "https") and url.host and not re.search(r"\s", url.host):
            plain = url.port != 443 or is_plainly_private(url.host)
            return url.with_scheme("http") if plain and "://" not in text else url
    raise Refused(f"“{text}” is not a web address. One begins with http:// or https://.")


@dataclass(frozen=True, slots=True)
class UrlWatch:
    web: Web
    clock: Clock
    url: URL
    until: Condition
    trusted: bool
    headers: Mapping[str, str] = field(repr=False)

    @property
    def subject(self) -> str:
        return str(self.url.with_user(None))

    def describe(self) -> str:
        shown = self.subject
        match self.until:
            case State.UP | State.PRESENT | State.SUCCEEDED:
                return f"{shown} to be up"
            case State.DOWN | State.GONE | State.FAILED:
                return f"{shown} to go down"
            case Code(numbers) if all(200 <= number <= 599 for number in numbers):
                return f"{shown} to answer {self.until}"
            case Contains() | Compares() | Changes() | StopsChanging():
                return say_content(self.until, shown)
        raise Refused(
            "A URL can be watched until it is up or down, answers a status, contains a text, "
            "changes, stops changing, or has a JSON field with a value, as in “status is done”."
        )

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        until = self.until
        awaits_down = until in (State.DOWN, State.GONE, State.FAILED)
        statuses = until.numbers if isinstance(until, Code) else ()
        has_login = "authorization" in map(str.lower, self.headers)  # only one can be sent
        try:
            page = await self.web.get(
                self.url.with_user(None) if has_login else self.url,
                trusted=self.trusted,
                headers=self.headers,
                max_bytes=MAX_BYTES if isinstance(until, ContentCondition) else 0,
                follow=not any(status // 100 == 3 for status in statuses),
            )
        except Unanswered as silence:
            return met_if(awaits_down, f"It is down: {silence}" if awaits_down else str(silence))

        answer = f"It answers {page.status} {responses.get(page.status, '')}".rstrip() + "."
        if page.status == 429 and 429 not in statuses:
            pause = page.retry_after
            return Reading(Verdict.NOT_YET, answer, not_before=pause and self.clock.now() + pause)
        if isinstance(until, State):
            return met_if((page.status >= 400) == awaits_down, answer)
        if isinstance(until, Code):
            return met_if(page.status in statuses, answer)
        if page.status >= 500:
            return Reading(Verdict.NOT_YET, answer)
        if page.status in _MISSING and until == Changes():
            reading = judge_change(Changes(), "missing", memory, self.clock.now())
            return replace(reading, summary=f"{reading.summary} {answer}")
        if page.status >= 400:
            raise Broken(f"{answer} I can't read the page.")
        return await asyncio.to_thread(_judge_page, until, page, memory, self.clock.now())


def _judge_page(
    until: ContentCondition, page: Page, memory: Mapping[str, Any], now: float
) -> Reading:
    text = page.text
    wants_markup = isinstance(until, Contains) and any(map(_TAG.search, until.texts))
    is_html = "html" in page.headers.get("Content-Type", "")
    if is_html and not wants_markup:
        text = _visible_text(text, "\n" if isinstance(until, Contains) else " ")
    if page.cut_short and not (
        isinstance(until, Contains) and not until.only_new and search(text, until)
    ):
        raise Broken(f"The page is larger than the {MAX_BYTES >> 20} MiB that I read.")
    reading = judge(until, text, memory, now)
    if reading.verdict is Verdict.MET and (is_absence(until) or until == Changes()):
        reading = _with_beginning(reading, text)
    if not tells_outcome(until, text):
        return reading
    if not is_html or until == Changes():
        return with_trouble(reading, text)
    # A long page may always speak of errors, in a menu or a list of earlier builds.
    reading = with_trouble(reading, text, usual=None if is_status(text) else memory.get("trouble"))
    return replace(reading, memory={"trouble": Counter(find_trouble(text))})


def _with_beginning(reading: Reading, text: str) -> Reading:
    """That "running" has gone does not tell how it ended, and another look may need an approval."""
    beginning = one_line(text.lstrip()[: 20 * _MOST_QUOTED], _MOST_QUOTED)
    said = f"{reading.summary} It now reads “{beginning}”."
    return replace(reading, summary=said) if beginning else reading


def _visible_text(html: str, between_lines: str) -> str:
    """What a reader sees: scripts and attributes hold tokens that differ on every load."""
    text = _MARKUP.sub(lambda tag: "\n" if _LINE_BREAK.match(tag[0]) else " ", html)
    lines = (" ".join(line.split()) for line in unescape(text).split("\n"))
    return between_lines.join(filter(None, lines))
