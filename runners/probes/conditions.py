"""Reads what a watch waits for, in the words that people use."""

import re
from dataclasses import dataclass, replace
from enum import Enum

from core.errors import Refused
from core.parsing.durations import read_duration, say_duration
from core.parsing.watches import FROM_NOW_ON, QUIET, STILL
from runners.probes.alternatives import (
    QUOTED,
    read_patterns,
    read_texts,
    require_no_timing,
    unquote,
)
from runners.probes.patterns import require_valid

_LONGEST = 500


class Unreadable(Refused):
    """The words are like no condition at all."""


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
    """Any of these HTTP statuses or exit codes."""

    numbers: tuple[int, ...]

    def __str__(self) -> str:
        return " or ".join(map(str, self.numbers))


@dataclass(frozen=True, slots=True)
class Contains:
    """Any of these texts occurs, or if that is not `wanted`, none does."""

    texts: tuple[str, ...]
    wanted: bool = True
    whole_words: bool = False  # a page that says "already" does not say "ready"
    regex: bool = False
    only_new: bool = False  # what was there at the first look does not count

    @property
    def verb(self) -> str:
        return "match" if self.regex else "contain"

    def __str__(self) -> str:
        return " or ".join(f"/{text}/" if self.regex else f"“{text}”" for text in self.texts)


@dataclass(frozen=True, slots=True)
class Compares:
    field: str
    operator: str
    values: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Changes:
    field: str | None = None


@dataclass(frozen=True, slots=True)
class StopsChanging:
    seconds: float
    field: str | None = None


ContentCondition = Contains | Compares | Changes | StopsChanging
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
    r" ?(?:is|==?|:)? ?(\d{1,3}(?:(?:,? or |, )\d{1,3})*)(?: ok)?",
    re.I,
)
_NEGATION = r"(?P<negation>no longer |does ?n[o'’]t |not |stops )?(?:to )?"
_HOLDS = r"(?:contain|includ|print)(?:e?s|e|ing)?|has"
_SAYS = r"(?:say|show|mention|read)(?:s|ing)?"
_CONTAINS = re.compile(
    rf"{_NEGATION}(?:{_HOLDS}|(?P<says>{_SAYS}))"
    r":? (?:the (?:text|(?P<word>words?)|string|phrase) )?(?P<text>.+)",
    re.I,
)
_REGEX = r"(?:(?:the |an? )?(?:regexp?|regular expression)|the pattern)"
_MATCHES = re.compile(
    rf"{_NEGATION}(?:match(?:es|ing)?(?: {_REGEX}| pattern)?|(?:(?:{_HOLDS}) )?{_REGEX}):? "
    r"(?!(?:[<>!=]=?|is|reaches|exceeds) |changes$)(?P<text>.+)",  # or it is a field's name
    re.I,
)
# With no special character, what stands between slashes may as well be a path.
_SLASHED = re.compile(r"/(?=.*[|\\*+?^$\[(]).+/[ims]*")
_APPEARS = re.compile(
    rf"(?P<text>(?>{QUOTED})(?:(?:,? or |, )(?>{QUOTED}))*|['‘](?:[^'‘’]|\b['’]\b)+['’])"
    r"(?: appears| shows up|(?P<negation> disappears| is gone))?",
    re.I,
)
_ONLY_NEW = re.compile(
    rf"^(?:{FROM_NOW_ON})[,:]? |,? \(?(?:{FROM_NOW_ON}|in (?:a )?new (?:lines?|output))\)?$"
    r"|^(?:until |when )?(?:a |any )?new (?:lines?|output) (?=contain|say|match|show|has)",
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
    "matches": r" matches ",
    "==": r" ?={1,3} ?|: ?| (?:is equal to|is|equals|becomes|says|turns|changes to) ",
}


def read_condition(words: str, *, strict: bool = True) -> Condition | None:
    """The condition, or None if the words are empty. Raises `Refused` if they cannot be read.

    A watch that is already set cannot be reworded, so unless `strict`, a doubtful text is taken
    as one phrase.
    """
    words = " ".join(words.split())
    if len(words) > _LONGEST:
        raise Refused(f"A watch's condition can be {_LONGEST} characters at most.")
    words = re.sub(r"(?<!\\)[.! ]+$", "", words)
    if words.lower() in ("", "until"):
        return None
    rest, only_new = _ONLY_NEW.subn("", words)
    bare = _LEAD.sub("", rest, count=1)
    # A subject such as "build" may also be a field's name, so fields are tried with it in place.
    named = re.sub(r"(?i)^(?:until|till|when|once) (?:its )?|^its ", "", rest)
    condition = (
        _state(bare)
        or _stops_changing(bare, strict)
        or _content(bare, strict)
        or _field(named, strict)
        or _field(bare, strict)
    )
    if condition is None:
        raise Unreadable(
            f"I can't read “{words}” as a condition. Try “up”, “contains ready or failed”, "
            "“matches /loss=\\d+/”, “status is done”, “changes” or “stops changing for 10m”."
        )
    if only_new and isinstance(condition, Contains) and condition.wanted:
        return replace(condition, only_new=True)
    if only_new and strict and not isinstance(condition, Changes | StopsChanging):
        raise Refused("“From now on” goes with a text to find, as in “contains error from now on”.")
    return condition


def say_content(condition: ContentCondition, subject: str) -> str:
    """What is waited on, such as "notes.txt to contain “done”"."""
    if not isinstance(condition, Contains) and condition.field:
        subject = f"{condition.field} in {subject}"
    match condition:
        case Contains(wanted=wanted, only_new=only_new):
            said = f"{subject} to {'' if wanted else 'no longer '}{condition.verb} {condition}"
            return f"{said} from now on" if only_new else said
        case Changes():
            return f"{subject} to change"
        case StopsChanging(seconds):
            return f"{subject} to stop changing for {say_duration(seconds)}"
        case Compares(_, operator, values):
            verbs = {"==": "be", "!=": "be other than", "contains": "contain", "matches": "match"}
            return f"{subject} to {verbs.get(operator, f'be {operator}')} {' or '.join(values)}"


def _state(words: str) -> Condition | None:
    for state in State:
        if re.fullmatch(rf"{_VERB}(?:{state.value})(?: again)?", words, re.I):
            return state
    if re.fullmatch(_VERB + _CHANGES, words, re.I):
        return Changes()
    code = _CODE.fullmatch(words)
    numbers = re.findall(r"\d+", code[1]) if code else []
    # "status is 200" means HTTP's, but "status is 3" can only be a field.
    if numbers and (len(numbers[0]) == 3 or not re.match(r"(?i)(?:the )?status", words)):
        return Code(tuple(map(int, numbers)))
    return None


def _stops_changing(words: str, strict: bool) -> StopsChanging | None:
    phrase = rf"{QUIET}|(?:(?!contains |says |shows ){_FIELD} )??{STILL}"
    match = re.fullmatch(rf"(?:{phrase})(?: (?:for|in) (?P<length>.+))?", words, re.I)
    if not match:
        return None
    if seconds := read_duration(re.sub(r"(?i)^at least ", "", match["length"] or "")):
        return StopsChanging(seconds, match["field"] and match["field"].lstrip("$."))
    if strict and not match["field"]:  # "state is unchanged" compares a field
        require_no_timing(match["length"] or "")
        raise Refused("Say for how long it must not change, as in “stops changing for 10m”.")
    return None


def _content(words: str, strict: bool) -> Contains | None:
    if match := _MATCHES.fullmatch(words):
        return Contains(_patterns(match["text"], strict), not match["negation"], regex=True)
    match = _CONTAINS.fullmatch(words) or _APPEARS.fullmatch(words)
    if _SLASHED.fullmatch(text := match["text"] if match else words):
        try:
            return Contains(_patterns(text, strict), not (match and match["negation"]), regex=True)
        except Refused:
            if strict:
                raise
    if not match:
        return None
    whole_words = any(map(match.groupdict().get, ("says", "word")))
    texts = _texts(text, rf"(?:it )?(?:{_HOLDS}|says|shows|mentions) ", strict)
    return Contains(texts, not match["negation"], whole_words)


def _field(words: str, strict: bool) -> Compares | Changes | None:
    if match := re.fullmatch(rf"{_FIELD} {_VERB}{_CHANGES}", words, re.I):
        return Changes(match["field"].lstrip("$."))
    for operator, pattern in _OPERATORS.items():
        match = re.fullmatch(rf"{_FIELD}(?:{pattern})(?P<value>.+)", words, re.I)
        if not match or match["field"].lower() in ("it", "this", "that"):
            continue
        field, value = match["field"].lstrip("$."), match["value"]
        if operator[0] in "<>" and not re.fullmatch(r"-?\d+(?:\.\d+)?%?", unquote(value)):
            raise Refused(f"“{value}” is not a number, so nothing can be {operator} it.")
        if operator == "matches":
            return Compares(field, operator, _patterns(value, strict))
        values = _texts(value, rf"(?:{re.escape(match['field'])}|it)(?:{pattern})", strict)
        return Compares(field, operator, values)
    return None


def _texts(words: str, repeated: str, strict: bool) -> tuple[str, ...]:
    if strict:
        require_no_timing(words)
    try:
        return read_texts(words, repeated)
    except Refused:
        if strict:
            raise
        return (unquote(words),)


def _patterns(words: str, strict: bool) -> tuple[str, ...]:
    if strict:
        require_no_timing(words)
    return tuple(map(require_valid, read_patterns(words)))
