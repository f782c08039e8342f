"""Reading "remind me …" and "check again …" as requests."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from core.parsing import time_words
from core.parsing.matter import EDGES, matter_of, read_matters, without_time
from core.parsing.normalize import fold, phrases, read_request, typed_request
from core.parsing.times import When, place
from core.parsing.times.grammar import parse
from core.parsing.times.phrase import Phrase

Kind = Literal["remind", "check"]


@dataclass(frozen=True, slots=True)
class Reminder:
    text: str
    when: When | None
    kind: Kind
    more: tuple["Reminder", ...] = ()  # the others that the same sentence asks for

    @property
    def timed(self) -> list[tuple[str, When]]:
        """The text and time of this reminder and of those in `more`. Empty if no time was read."""
        return [(each.text, each.when) for each in (self, *self.more) if each.when]


_ASKS = phrases(
    r"""\b(?:(?P<remind>remind(?:ing)? (?:me|us)(?: again)?
        | remind(?= (?:in|at|on|to|about|tomorrow|every) )
        | (?:set|create|add|make|schedule|put|(?:send|give) me|i need|i(?:'d like| want)
          | (?:can|could) i (?:get|have))(?: up| me| in)?(?: an?| another)?(?: new| quick)?[ ]
          (?:(?P<how_often>daily|weekly|monthly|hourly) )?(?:reminder|alarm|timer)(?: for me)?
        | ^(?:new )?reminder(?=:| (?:to|at|in|for|on|tomorrow|every)\b) | don'?t let me forget)
      | (?P<ping>(?:ping|nudge|poke|buzz|alert|notify|message|dm) me(?: again)?
        | (?:give|send) me a (?:ping|nudge|shout))
      | (?P<check>re-?check | check(?: back(?: in(?= (?:in|at|on|with)\b))?
          | [ -]in(?= (?:in|at|on|with|again|every|tomorrow|later)\b)| up)?(?: with me)?
        | (?:look|take a look|have a look)(?=.* again\b) | (?:take|have) another look
        | follow up | report back | get back to me | circle back)
    )(?![\w'-])[,:]?(?: please\b,?| pls\b)?"""
)
_NO_TIME_BUT_A_QUESTION = phrases(
    r"""(?:(?:again|of|about),? )?(?:what|who|whom|whose|where|why|how|which|whether|when(?:ever)?
      | once(?! (?:an?|per|every) )|if|as soon as|is|are|was|were|did|do (?:we|i|you)|does)\b"""
)
_AROUND_CHECK_SUBJECT = phrases(r"^(?:again\b ?)?(?:(?:on|at|for|about) )?|(?:^|\s)again$")
_AND_TELL_ME = phrases(
    r",? (?:and|then) (?:let me know|tell me|ping me|update me|report back|get back to me)$"
)
_NO_SUBJECT = phrases(r"it|that|this|them|things|back|in")


def read_reminder(text: str, now: float, zone: str | None) -> Reminder | None:
    """A request to be reminded or to look again later. Raises as `read_when` does."""
    sentence = typed_request(text)
    asks = _ASKS.search(fold(sentence))
    if not asks:
        return None
    before = time_in_front(sentence[: asks.start()])
    if before is None:
        return None
    rest = sentence[asks.end() :].strip(EDGES)
    if asks["check"]:
        rest = _AND_TELL_ME.sub("", rest)
    if not before and _is_about_something_else(asks, fold(rest)):
        return None
    words = f"{before} {asks['how_often'] or ''} {rest}".split()
    matters = read_matters(words, checking=bool(asks["check"]))
    if asks["check"]:
        phrase, matter = matters[0] if matters else (None, matter_of(" ".join(words)))
        return _read_check(sentence, phrase, matter, now, zone)
    if asks["ping"] and not matters and not time_words.holds(time_words.ANY_TIME, rest):
        return None
    return _with_due_times(matters, "remind", now, zone) or Reminder(
        without_time(words), None, "remind"
    )


def time_in_front(opening: str) -> str | None:
    """The time that stands before a request, or "" if there are only courtesies.

    None if any other words stand there.
    """
    words = read_request(re.sub(r"(?i)\b(?:can|could|would|will) you\b", "", opening)).words
    return None if words and not parse(words) else words


def _with_due_times(
    matters: list[tuple[Phrase, str]], kind: Kind, now: float, zone: str | None
) -> Reminder | None:
    """The reminders with their due times. None if any of the times cannot be placed."""
    placed = [(matter, place(phrase, now, zone)) for phrase, matter in matters]
    if not placed or not all(whens for _, whens in placed):
        return None
    first, *more = (Reminder(matter, when, kind) for matter, whens in placed for when in whens)
    return replace(first, more=tuple(more))


def _is_about_something_else(asks: re.Match[str], rest: str) -> bool:
    if asks["check"] and re.match(r"(?i)if|whether", rest):
        return False
    return bool(_NO_TIME_BUT_A_QUESTION.match(rest) or (asks["check"] and rest.startswith("out ")))


def _read_check(
    sentence: str, phrase: Phrase | None, matter: str, now: float, zone: str | None
) -> Reminder | None:
    # "Check the weather tomorrow" and "check the logs from Monday" are to be done now.
    again = re.search(
        r"(?i)\b(?:again|back|later|re-?check|another|check (?:in|on)|up)\b", sentence
    )
    if phrase and time_words.LOOKS_BACK.search(sentence):
        return None
    timed = phrase and (phrase.delay or phrase.clocks or phrase.repeats)
    if not timed and not (again and (phrase or time_words.holds(time_words.ANY_TIME, matter))):
        return None
    subject = _AROUND_CHECK_SUBJECT.sub("", matter)
    subject = "" if _NO_SUBJECT.fullmatch(subject) else subject
    placed = _with_due_times([(phrase, subject)], "check", now, zone) if phrase else None
    return placed or Reminder(subject, None, "check")
