"""Reading "status?" from a person, and telling whether an agent's status says anything new."""

import re
from itertools import pairwise

from core.parsing.languages import languages_with
from core.parsing.normalize import fold, phrases, read_request

_ASKS_FOR_STATUS = phrases(
    r"""(?:(?:what(?:'?s| is) the |any |quick )?(?:status(?: update)?|progress|updates?|news|eta)
      | how(?:'?s| is) it (?:going|coming(?: along)?) | how far(?: along)? (?:are you|is it)
      | how (?:are things|are you getting on)
      | what(?:'?s| is) (?:going on|happening|taking so long)
      | what are you (?:doing|up to|working on) | where are (?:you|we)(?: at)?
      | (?:are )?you (?:still )?(?:there|alive|stuck|working(?: on it)?|done(?: yet)?)
      | still (?:there|alive|working(?: on it)?|going|running))(?: so far| now| yet)?"""
)
_TIMES = phrases(
    r"""(?<![\w.])\d+(?:\.\d+)? ?
      (?:s|m|h|d|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?)(?![a-z])
    | (?<=[dhm])\d+[hms]\b | \b(?:\d+-)?\d\d?(?::\d\d){1,2}(?: ?[ap]m)?"""
)
_WORD = re.compile(r"\w+(?:\.\d+)?%?")
_FILLER_WORD = phrases(
    r"""a | about | after | again | and | at | back | change[ds]? | check(?:ing)? | far | for | has
    | have | i | in | is | it | ll | look(?:ing)? | new | next | nothing | now | s | since | so
    | still | the | unchanged | will | yet"""
)
_NO_CHANGE = phrases(r"\bno (?:changes?|news)\b")


def asks_for_status(text: str) -> bool:
    return fold(text).strip() in ("?", "??") or bool(
        _ASKS_FOR_STATUS.fullmatch(read_request(text).words)
    )


def says_nothing_new(status: str, earlier: str) -> bool:
    """Whether all words and numbers of `status`, except times, are in `earlier` in that order."""
    new, old = _words(status), _words(earlier)
    rest = iter(old)
    same_sense = not new or not any(map(_negates, set(new) ^ set(old)))
    same_counts = _counts(new) <= _counts(old)
    return bool(earlier) and all(word in rest for word in new) and same_sense and same_counts


def _negates(word: str) -> bool:
    return word in ("no", "not") or any(languages_with("words.negation", word))


def _words(text: str) -> list[str]:
    text = _NO_CHANGE.sub(" ", _TIMES.sub(" ", fold(text)))
    return [word for word in _WORD.findall(text.casefold()) if not _FILLER_WORD.fullmatch(word)]


def _counts(words: list[str]) -> set[tuple[str, str]]:
    """Each number with the word after it, so that "3 failed" differs from "3 running, 0 failed"."""
    return {pair for pair in pairwise(words) if pair[0].isdigit()}
