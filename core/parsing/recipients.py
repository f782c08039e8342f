"""Reading whom a reminder is for: "remind @Ben and me …", "remind us …"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from core.parsing.normalize import LONGEST_REQUEST, phrases
from core.parsing.prose import own_words
from core.parsing.reminders import time_in_front

ME = phrases(r"me|myself")
US = phrases(r"us(?: all| both)?|(?:all|both) of us")
GROUP = phrases(
    r"""@?(?:every(?:one|body)(?: here| else)?|all|(?:(?:the|my|our|this) )?(?:whole |entire )?
      (?:team|group|channel|room|space)) | @here | \#[\w-]+"""
)

_ASKS = phrases(
    r"""\b(?:(?P<verb>remind(?:ing)?|ping|nudge|poke)
      | (?P<noun>(?:set|create|add|make|schedule)(?: up)?(?: an?)?(?: \w+ly)? reminder for)
      | (?P<send>send(?= .{1,200} a reminder\b)))\s+(?:both\s+)?"""
)
_UNKNOWN = r"@[\w.-]*\w|<@[!&]?\w+>"
_NEVER_A_NAME = phrases(r"in|at|on|to|about|every|the|an?")
_BETWEEN = re.compile(r"(?i)\s*(?:,\s*)?(?:(?:and|&|\+|plus)\s+)?")
_ONLY_ME = re.compile(r"(?i)me (?!and |plus )\w")
_A_REMINDER = re.compile(r"(?i)\s+a reminder\b")


@dataclass(frozen=True, slots=True)
class Recipients:
    names: tuple[str, ...]  # They are as typed, and include "me" and "us".
    request: str  # This is the same request with "me" as its only recipient.


def may_name_others(text: str) -> bool:
    """A quick test, so that most messages need no query for the known names."""
    asks = _ASKS.search(text) if len(text) <= LONGEST_REQUEST else None
    return bool(asks and not _ONLY_ME.match(text, asks.end()))


def read_recipients(text: str, known: Iterable[str]) -> Recipients | None:
    """None unless the text asks for a reminder for somebody besides its writer.

    Only a `known` name can have spaces in it, or do without its @.
    """
    asks = _ASKS.search(own_words(text)) if may_name_others(text) else None
    # In "set a reminder to ping @Ben", pinging Ben is what the writer is reminded of.
    if not asks or time_in_front(text[: asks.start()]) is None:
        return None
    typed = sorted({name for name in known if name.lower() in text.lower()}, key=len, reverse=True)
    # Known names are tried first, longest first, so that "@Ada Lovelace" wins over "@Ada".
    forms = [re.compile(f"(?i)@?{re.escape(name)}") for name in typed if name]
    forms += [US, ME, GROUP, re.compile(_UNKNOWN)]
    names: list[str] = []
    start = end = asks.end()
    while name := _name_at(text, start, forms):
        # A further name needs an "and" or an @. In "remind me May 5 to …", May is not a person.
        if names and not (name[0] in "@<" or text[end:start].strip(" ,") or _is_listed(text, end)):
            break
        names.append(name)
        end = start + len(name)
        start = between.end() if (between := _BETWEEN.match(text, end)) else end
    if all(ME.fullmatch(name) for name in names):
        return None
    rest = text[end:]
    if asks["send"] and not _A_REMINDER.match(rest):
        return None
    opening = asks["verb"] or asks["noun"] or asks["send"]
    return Recipients(tuple(names), f"{text[: asks.start()]}{opening} me{rest}")


def _name_at(text: str, start: int, forms: Iterable[re.Pattern[str]]) -> str | None:
    for form in forms:
        found = form.match(text, start)
        is_whole = found and not re.match(r"[\w-]|['’]s\b|\.\w", text[found.end() :])
        if found and is_whole and not _NEVER_A_NAME.fullmatch(found[0]):
            return found[0]
    return None


def _is_listed(text: str, end: int) -> bool:
    """Whether the next word is in the middle of a list, as Ben is in "Ada, Ben and Cal"."""
    return bool(re.match(r"(?i), [^\d,]{1,40}(?:,| and | & )", text[end:]))
