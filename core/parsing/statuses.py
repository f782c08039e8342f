"""Reading "status?" from a person, and telling whether an agent's status says anything new."""

import re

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
_SAYS_NOTHING = frozenset(
    [
        "a",
        "about",
        "after",
        "again",
        "and",
        "at",
        "back",
        "change",
        "changed",
        "changes",
        "check",
        "checking",
        "for",
        "has",
        "have",
        "i",
        "in",
        "is",
        "it",
        "ll",
        "look",
        "looking",
        "new",
        "next",
        "no",
        "nothing",
        "now",
        "s",
        "since",
        "so",
        "far",
        "still",
        "the",
        "unchanged",
        "will",
        "yet",
    ]
) - {"no"}
_NO_CHANGE = phrases(r"\bno (?:changes?|news)\b")


def asks_for_status(text: str) -> bool:
    return text.strip() in ("?", "??") or bool(_ASKS_FOR_STATUS.fullmatch(read_request(text).words))


def says_nothing_new(status: str, earlier: str) -> bool:
    """Whether it has no word or number, other than a time, that the earlier one lacks."""
    new, old = _words(status), _words(earlier)
    negations = {"no", "not"}
    return bool(earlier) and new <= old and (not new or new & negations == old & negations)


def _words(text: str) -> set[str]:
    text = _NO_CHANGE.sub(" ", _TIMES.sub(" ", fold(text)))
    return set(_WORD.findall(text.casefold())) - _SAYS_NOTHING
