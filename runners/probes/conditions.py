"""Reads what a watch waits for, in the words that people use."""

import re
from dataclasses import dataclass
from enum import Enum

from core.errors import Refused

_LONGEST = 500
_QUOTES = "\"'`“”‘’«»„"


class State(Enum):
    """A condition that takes no value. Each kind of probe accepts some, and says what they mean."""

    UP = (
        r"(?:back )?(?:up|online|live)(?: and running)?|back|reachable|available|healthy|ready|ok"
        r"|respond(?:s|ing)?|answer(?:s|ing)|work(?:s|ing)|loads|recover(?:s|ed)"
    )
    DOWN = r"down|offline|unreachable|unavailable|not up|stops (?:responding|answering|working)"
    PRESENT = r"exists?|appears?|there|created|present|written|shows up"
    GONE = r"gone|away|deleted|removed|missing|disappears?|(?:no longer|does ?n[o']t) exists?"
    SUCCEEDED = r"succeed(?:s|ed)?|success(?:ful)?|pass(?:es|ed|ing)?|green|exits? (?:zero|cleanly)"
    FAILED = r"fail(?:s|ed|ing|ure)?|red|breaks|exits? non-?zero"
    ENDED = (
        r"done|over|finish(?:es|ed)?|completes?|completed|ends?|ended|exit(?:s|ed)?|stop(?:s|ped)?"
        r"|dies|dead|quits|terminates"
    )
    MERGED = r"merge[sd]?|lands"


@dataclass(frozen=True, slots=True)
class Code:
    """An HTTP status or an exit code."""

    number: int


@dataclass(frozen=True, slots=True)
class Contains:
    text: str
    wanted: bool = True
    whole_words: bool = False  # a page that says "already" does not say "ready"


@dataclass(frozen=True, slots=True)
class Compares:
    field: str
    operator: str
    value: str


@dataclass(frozen=True, slots=True)
class Changes:
    field: str | None = None


ContentCondition = Contains | Compares | Changes
Condition = State | Code | ContentCondition

_LEAD = re.compile(
    r"(?:(?:until|till|when|once) )?"
    r"(?:(?:it|its|they|that|this|(?:the |its |all )?(?:page|site|website|url|server|service"
    r"|endpoint|response|body|content|file|log|output|command|process|run|job|build|workflow"
    r"|checks|ci|pr|pull request))(?:['’](?:s|re))? )?",
    re.I,
)
_VERB = r"(?:(?:is|are|has|have|has been|was|gets?|goes|go|comes?|becomes?|turns?|to be|to) )?"
_CHANGES = r"(?:change[sd]?|update[sd]?|modified|different)"
_CODE = re.compile(
    r"(?:(?:returns?|responds?|answers?|gives?|exits?|is)(?: with)?(?: an?)? )?"
    r"(?:(?:the )?(?:http status|http|status|exit status|exit)(?: code)?|code)?"
    r" ?(?:is|==?|:)? ?(\d{1,3})(?: ok)?",
    re.I,
)
_CONTAINS = re.compile(
    r"(?P<negation>no longer |does ?n[o'’]t |not |stops )?(?:to )?"
    r"(?:(?:contain|includ|print)(?:e?s|e|ing)?|has|(?P<says>say|show|mention|read)(?:s|ing)?)"
    r":? (?:the (?:text|word|words|string|phrase) )?(?P<text>.+)",
    re.I,
)
_APPEARS = re.compile(
    rf"(?P<text>[{_QUOTES}](?:[^{_QUOTES}]|\b['’]\b)+[{_QUOTES}])"
    r"(?: appears| shows up|(?P<negation> disappears| is gone))?",
    re.I,
)
_FIELD = (
    r"(?:the )?(?:json:? )?(?:field )?[`\"']?(?P<field>[$.]*(?:[\w@-]|\[\d+\])"
    r"(?:[\w@.-]|\[\d+\])*)[`\"']?(?: field)?"
)
_OPERATORS = {
    "!=": r" ?!==? ?| (?:is not|isn['’]t|is no longer) ",
    ">=": r" ?>= ?| (?:is at least|reaches) ",
    "<=": r" ?<= ?| is at most ",
    ">": r" ?> ?| (?:is (?:above|over|more than|greater than)|exceeds) ",
    "<": r" ?< ?| is (?:below|under|less than) ",
    "contains": r" (?:contains|includes) ",
    "==": r" ?={1,3} ?|: ?| (?:is equal to|is|equals|becomes|says|turns|changes to) ",
}


def read_condition(words: str) -> Condition | None:
    """The condition, or None if the words are empty. Raises `Refused` if they cannot be read."""
    words = " ".join(words.split())
    if len(words) > _LONGEST:
        raise Refused(f"A watch's condition can be {_LONGEST} characters at most.")
    words = words.rstrip(".!")
    if words.lower() in ("", "until"):
        return None
    bare = _LEAD.sub("", words, count=1)
    # A subject such as "build" may also be a field's name, so fields are tried with it in place.
    named = re.sub(r"(?i)^(?:until|till|when|once) (?:its )?|^its ", "", words)
    condition = _state(bare) or _content(bare) or _field(named) or _field(bare)
    if condition is None:
        raise Refused(
            f"I can't read “{words}” as a condition. Try “up”, “contains ready”, "
            "“status is done” or “changes”."
        )
    return condition


def say_content(condition: ContentCondition, subject: str) -> str:
    """What is waited on, such as "notes.txt to contain “done”"."""
    match condition:
        case Contains(text, wanted):
            return f"{subject} to {'' if wanted else 'no longer '}contain “{text}”"
        case Changes(field):
            return f"{field} in {subject} to change" if field else f"{subject} to change"
        case Compares(field, operator, value):
            verb = {"==": "be", "!=": "be other than", "contains": "contain"}.get(operator)
            return f"{field} in {subject} to {verb or f'be {operator}'} {value}"


def unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 2 and text[0] in _QUOTES and text[-1] in _QUOTES else text


def _state(words: str) -> Condition | None:
    for state in State:
        if re.fullmatch(rf"{_VERB}(?:{state.value})(?: again)?", words, re.I):
            return state
    if re.fullmatch(_VERB + _CHANGES, words, re.I):
        return Changes()
    code = _CODE.fullmatch(words)
    # "status is 200" means HTTP's, but "status is 3" can only be a field.
    if code and (len(code[1]) == 3 or not re.match(r"(?i)(?:the )?status", words)):
        return Code(int(code[1]))
    return None


def _content(words: str) -> Contains | None:
    match = _CONTAINS.fullmatch(words) or _APPEARS.fullmatch(words)
    if not match:
        return None
    whole_words = bool(match.groupdict().get("says"))
    return Contains(unquote(match["text"]), not match["negation"], whole_words)


def _field(words: str) -> Compares | Changes | None:
    if match := re.fullmatch(rf"{_FIELD} {_VERB}{_CHANGES}", words, re.I):
        return Changes(match["field"].lstrip("$."))
    for operator, pattern in _OPERATORS.items():
        match = re.fullmatch(rf"{_FIELD}(?:{pattern})(?P<value>.+)", words, re.I)
        if not match or match["field"].lower() in ("it", "this", "that"):
            continue
        value = unquote(match["value"])
        if operator[0] in "<>" and not re.fullmatch(r"-?\d+(?:\.\d+)?%?", value):
            raise Refused(f"“{value}” is not a number, so nothing can be {operator} it.")
        return Compares(match["field"].lstrip("$."), operator, value)
    return None
