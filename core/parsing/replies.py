"""Reading an agent's reply: its state line, its sections and its NO_REPLY marker."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.parsing.normalize import fold, phrases, unformatted
from core.parsing.promises import promises_follow_up
from core.parsing.prose import HIDDEN, lines, outside_blocks, own_words


class State(StrEnum):
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"
    NEEDS_ANSWER = "needs_answer"
    BLOCKED = "blocked"
    CONTINUING = "continuing"


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    state: State | None
    silent: bool
    promises: bool


@dataclass(frozen=True, slots=True)
class Glance:
    summary: str
    details: str
    notes: str


_MAX_MARKER_CHARS = 200  # This bounds a state line, a heading or NO_REPLY, with its markup.
_STATES = r"waiting|done|failed|blocked|continuing|needs?[ _-](?:an |your )?answer"
_STATE_LINE = phrases(
    rf"""(?:^[^\w|{HIDDEN}]*?_* | (?:(?<=[.!…]) |(?<=。) ?|(?<=[^\x00-\u3040]!))[*_]*)
    (?P<label>state)[*_ ]*[:=][\W_]*?
    (?P<state>{_STATES})
    (?:(?:[^\w?]|_)* | (?P<remark>[*_]* (?:[(—–-]|(?<=waiting )(?:on|for) |(?<=blocked )).+))$"""
)
_LIST_ITEM = re.compile(r"\s*[-*+•]\s")
_NO_REPLY = re.compile(
    r"[\W_]*(?:(?i:no\\?_reply)|NO[ -]?REPLY)[\W_]*"
    rf"(?i:state[\W_]+(?P<state>{_STATES})(?:[\W_]*|\W.*))?"
)
# This matches NO_REPLY before or after other words, or on a line of its own among them.
_STRAY_NO_REPLY = re.compile(
    r"(?:^|(?<=[.!?…。] )|(?<=[。！？]))[*_]{0,3}NO\\?_REPLY[*_]{0,3}"
    r"(?:[.!。]?[ \t]*\r?$|\s?[.:—–-]\s|[。：])",
    re.MULTILINE,
)
_PREAMBLE = phrases(
    r"""(?:(?:(?:now|first|next),? )?
      (?:ok(?:ay)? | sure | all ?right | got it | hm+ | one (?:moment|second)
        | (?:let me|let's|i'll|i will|i'm going to|i need to) (?:(?:now|first|just|also) )?
          (?:check|look|see|(?:take|have) a|read|search|inspect|fetch|verify|list|schedule)\b
          (?:(?! (?:because|since|but|so|as)\b)[^.!?,;:—–\n]|\.(?=\S)){0,100}
        | (?:checking|looking|searching|reading|scheduling)\b[^.!?,;:—–\n\d]{0,60})
      (?:[.!,:…]++\s*|$)){1,4}"""
)
_WRAPPING = re.compile(r"```\w+\n|</?(?:b|i|p|em|strong|code|pre)>")
_HEADING = re.compile(r" {0,3}(?:(?P<level>#{1,6})\s*(?=[^#\s])|(?=\*\*.+\*\*:?\s*$))")
_SECTIONS = {"at a glance": "summary", "details": "details", "progress notes": "notes"}


def read_reply(text: str) -> Reply:
    body, state = _split_state(text)
    if marker := _no_reply(body):
        if marker["state"] and not state and "state" in own_words(body).lower():
            state = _state(marker["state"])
        return Reply("", state, silent=True, promises=False)
    body = _without_no_reply(body)
    silent = state is None and not body.strip(" \t\r\n\u00a0\u200b\ufeff")
    return Reply(body, state, silent, promises_follow_up(body))


def join_steps(earlier: Sequence[str], last: str) -> Reply:
    """A turn's whole reply, from the text beside each of its tool calls and its last step.

    Announcements such as "Let me check the log." are left out, and so is a step that a later one
    repeats. If no words remain, NO_REPLY wins over a state line.
    """
    steps, final = [read_reply(step) for step in earlier], read_reply(last)
    texts = [step.text.strip() for step in steps]
    kept = [text for text in texts if text and not _is_preamble(text)]
    if not (kept or final.text.strip() or _no_reply(_split_state(last)[0])):
        kept = list(filter(None, texts))[-1:]
    kept += filter(str.strip, [final.text])
    if not kept and final.silent:
        return Reply("", None, silent=True, promises=False)
    text = "\n\n".join(t for n, t in enumerate(kept) if not any(t in u for u in kept[n + 1 :]))
    state = final.state or (steps[-1].state if steps and not final.text.strip() else None)
    promises = final.promises or (text != final.text and promises_follow_up(text))
    return Reply(text, state, silent=False, promises=promises)


def read_glance(text: str) -> Glance | None:
    """Split a reply at its headings. What comes before "At a glance" counts as progress notes."""
    if "glance" not in text.lower():
        return None
    sections: dict[str, list[str]] = {name: [] for name in _SECTIONS.values()}
    current, glance_level = "notes", None
    for line, visible in zip(lines(text), lines(outside_blocks(text)), strict=True):
        heading = _HEADING.match(visible) if len(visible) <= _MAX_MARKER_CHARS else None
        if heading:
            level = len(heading["level"] or "")
            title = unformatted(line).strip("#*_: ").lower().replace("-", " ")
            if title in _SECTIONS:
                current = _SECTIONS[title]
                glance_level = level if current == "summary" else glance_level
                continue
            if glance_level is not None and 0 < level <= (glance_level or 6):
                current = "details"
        sections[current].append(line)
    if glance_level is None:
        return None
    return Glance(
        **{name: "".join(rows).rstrip().lstrip("\r\n") for name, rows in sections.items()}
    )


def _split_state(text: str) -> tuple[str, State | None]:
    rows = lines(text.rstrip())
    if not rows:
        return text, None
    tail = rows[-1][-_MAX_MARKER_CHARS:]
    offset = len(text.rstrip()) - len(tail)
    found = _STATE_LINE.search(fold(tail))
    if not found or own_words(text)[offset + found.start("label")] == HIDDEN:
        return text, None
    if len(rows) > 1 and _LIST_ITEM.match(rows[-1]) and _LIST_ITEM.match(rows[-2]):
        return text, None  # It is the last item of a list, so it describes something else.
    # A line that says more than the state stays, so that nothing written is lost.
    body = text if found["remark"] else text[: offset + found.start()].rstrip()
    return body, _state(found["state"])


def _state(word: str) -> State:
    initials = {state[0]: state for state in State}
    return initials[word[0].lower()]


def _is_preamble(text: str) -> bool:
    is_short = len(text) <= _MAX_MARKER_CHARS
    return is_short and bool(_PREAMBLE.fullmatch(fold(text))) and not promises_follow_up(text)


def _without_no_reply(body: str) -> str:
    if "_REPLY" not in body:
        return body
    prose = own_words(body)
    return _STRAY_NO_REPLY.sub(lambda m: m[0] if prose[m.start()] == HIDDEN else "", body).strip()


def _no_reply(body: str) -> re.Match[str] | None:
    body = body.strip()
    if len(body) > _MAX_MARKER_CHARS:
        return None
    rows = lines(_WRAPPING.sub("", body))
    # A state line may also stand above the marker.
    rows.sort(key=lambda row: bool(_STATE_LINE.match(row.strip())))
    return _NO_REPLY.fullmatch("\n".join(rows))
