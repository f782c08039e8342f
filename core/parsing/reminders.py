"""Reading "remind me …" and "check again …": which words give the time, and which the matter."""

import re
from dataclasses import dataclass
from typing import Literal

from core.parsing import time_words
from core.parsing.normalize import fold, phrases, read_request, typed_request, unformatted
from core.parsing.prose import own_words
from core.parsing.times import When, place
from core.parsing.times.grammar import MOST_WORDS, parse
from core.parsing.times.phrase import Phrase


@dataclass(frozen=True, slots=True)
class Reminder:
    text: str
    when: When | None
    kind: Literal["remind", "check"]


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
_LEADS_IN = phrases(
    r"(?:[-–—:,] ?)*(?:(?:to|about|abt|that|of|for|re|regarding|saying):? |$)|[-–—:] "
)
_CHECK_TRIMMINGS = phrases(r"^(?:again\b ?)?(?:(?:on|at|for|about) )?|(?:^|\s)again$")
_AND_TELL_ME = phrases(
    r",? (?:and|then) (?:let me know|tell me|ping me|update me|report back|get back to me)$"
)
_NO_SUBJECT = phrases(r"it|that|this|them|things|back|in")

_EDGES = " ,;:-–—"


def read_reminder(text: str, now: float, zone: str | None) -> Reminder | None:
    """A request to be reminded or to look again later. Raises as `read_when` does."""
    sentence = typed_request(text)
    asks = _ASKS.search(fold(sentence))
    if not asks:
        return None
    before = read_request(
        re.sub(r"(?i)\b(?:can|could|would|will) you\b", "", sentence[: asks.start()])
    )
    if before.words and not parse(before.words):
        return None
    rest = sentence[asks.end() :].strip(_EDGES)
    if asks["check"]:
        rest = _AND_TELL_ME.sub("", rest)
    if not before.words and _is_about_something_else(asks, fold(rest)):
        return None
    words = f"{before.words} {asks['how_often'] or ''} {rest}".split()
    checking = bool(asks["check"])
    phrase, matter = _split(words, checking=checking)
    if checking:
        return _check(sentence, phrase, matter, now, zone)
    if asks["ping"] and not phrase and not time_words.ANY_TIME.search(fold(rest)):
        return None
    return Reminder(matter, place(phrase, now, zone) if phrase else None, "remind")


def _is_about_something_else(asks: re.Match[str], rest: str) -> bool:
    if asks["check"] and re.match(r"(?i)if|whether", rest):
        return False
    return bool(_NO_TIME_BUT_A_QUESTION.match(rest) or (asks["check"] and rest.startswith("out ")))


def _check(
    sentence: str, phrase: Phrase | None, matter: str, now: float, zone: str | None
) -> Reminder | None:
    # "Check the weather tomorrow" and "check the logs from Monday" are to be done now.
    again = re.search(
        r"(?i)\b(?:again|back|later|re-?check|another|check (?:in|on)|up)\b", sentence
    )
    if phrase and time_words.LOOKS_BACK.search(sentence):
        return None
    timed = phrase and (phrase.delay or phrase.clocks or phrase.repeats)
    if not timed and not (again and (phrase or time_words.ANY_TIME.search(fold(matter)))):
        return None
    subject = _CHECK_TRIMMINGS.sub("", matter)
    subject = "" if _NO_SUBJECT.fullmatch(subject) else subject
    return Reminder(subject, place(phrase, now, zone) if phrase else None, "check")


def _split(words: list[str], *, checking: bool) -> tuple[Phrase | None, str]:
    """The time and the matter. Unless the time is beyond doubt, all the words are the matter."""
    if checking and words and words[0].lower().strip(",") == "again":
        words = words[1:]
    lead, used = _leading_time(words)
    rest = " ".join(words[used:])
    announced = _LEADS_IN.match(rest) or " ".join(words[:used]).endswith(":")
    matter = _matter(rest)
    if lead is None:
        found = _time_within(matter)
    elif not announced and (lead.zone or _doubtful_sequel(rest, checking=checking)):
        # "At 9 Jordan needs the report" names no zone.
        found = None
    elif time_words.OF_A_PERIOD.match(rest) or (lead.repeats and rest.lower().startswith("for ")):
        # "The last Friday of the month" and "every day for a week" go on past what was read.
        found = None
    else:
        found = _time_after(lead, matter)
    if found and found[0].repeats and _holds(time_words.LIMITS_A_SERIES, found[1]):
        found = None
    return found or (None, _matter(" ".join(words)))


def _matter(words: str) -> str:
    leads_in = _LEADS_IN.match(words)
    matter = words[leads_in.end() if leads_in else 0 :].strip(_EDGES)
    quoted = re.fullmatch(r'["“]([^"“”]+)["”]', matter)
    return quoted[1] if quoted else matter


def _leading_time(words: list[str]) -> tuple[Phrase | None, int]:
    for length in range(min(len(words), MOST_WORDS), 0, -1):
        said = " ".join(words[:length])
        if not re.search(r"\w", words[length - 1]) and length < len(words):
            continue
        if said.lower().startswith("about ") and not said[6].isdigit():
            return None, 0  # "remind me about tomorrow"
        # "Set a timer for 10 minutes", "a reminder for Friday", "an alarm for 7"
        forms = [re.sub(r"(?i)^for ", word, said) for word in ("in ", "", "at ")]
        if phrase := next(filter(None, map(parse, dict.fromkeys(forms))), None):
            return phrase, length
    return None, 0


def _trailing_time(text: str) -> tuple[Phrase, str] | None:
    words = text.split()
    for start in range(max(1, len(words) - MOST_WORDS), len(words)):
        said = " ".join(words[start:])
        if not _begins_a_time(said) or not time_words.PLAINLY_A_TIME.search(unformatted(said)):
            continue
        if phrase := parse(said):
            return phrase, " ".join(words[:start]).rstrip(_EDGES + ".")
    return None


def _begins_a_time(said: str) -> bool:
    """Whether the first word is not the matter's last: "say hi at 5", "merge PR 9 tonight"."""
    numbered = re.match(r"(?i)\S+ (?:to[mn]|tm|this|in the)", said) and said.split()[0].isdigit()
    return bool(read_request(said.split()[0]).words) and not numbered


def _doubtful_sequel(rest: str, *, checking: bool) -> bool:
    if checking and re.match(r"(?i)(?:again\b|(?:on|whether|if) \D)", rest):
        return bool(time_words.ANY_TIME.search(fold(rest)))
    return bool(
        time_words.MAY_CONTINUE_A_TIME.match(rest) or _holds(time_words.TIME_OR_CONDITION, rest)
    )


def _time_after(lead: Phrase, matter: str) -> tuple[Phrase, str] | None:
    """A sentence that opens with a time may finish it at the end: "on Friday to pay at 3pm"."""
    exact = bool(lead.clocks or (lead.delay and lead.delay.seconds) or _ticks(lead))
    dated = bool(lead.said - {"clocks", "part", "zone"})
    complete = (exact and dated) or time_words.LOOKS_BACK.search(matter)
    tail = None if complete else _trailing_time(matter)
    if tail and not time_words.DANGLING.search(tail[1]):
        both = lead.joined(tail[0])
        # In "at 5 to prepare for the talk on Friday", Friday is the talk's.
        theirs = exact and not tail[0].repeats and re.search(r"(?i)\b(?:for|about|the)\b", tail[1])
        if not both or theirs or _holds(time_words.TIME_OR_CONDITION, tail[1]):
            return None
        return both, tail[1]
    doubts = [time_words.ANOTHER_REQUEST]
    doubts += [] if exact else [time_words.TIME_OR_CONDITION]
    doubts += [] if dated else [time_words.ANOTHER_DAY]
    return None if any(_holds(doubt, matter) for doubt in doubts) else (lead, matter)


def _ticks(phrase: Phrase) -> bool:
    return bool(phrase.interval and phrase.interval.seconds)


def _time_within(text: str) -> tuple[Phrase, str] | None:
    """A time at the end, or just before the last "about …": "call Bob at 3 about the lease"."""
    found, topic = _trailing_time(text), ""
    if not found and (last := re.fullmatch(r"(?i)(.+)( (?:about|regarding|re:?) .+)", text)):
        found, topic = _trailing_time(last[1]), last[2]
    if not found or time_words.DANGLING.search(fold(found[1])):
        return None
    phrase, matter = found[0], found[1] + topic
    if re.search(r"(?i)\blook at \d+$", text):
        return None
    # The "if" of "check if it rains" is no condition on the reminder.
    own = re.sub(r"(?i)^if |(?<=check )if |(?<=see )if |(?<=ask )if ", "", matter)
    return None if _holds(time_words.TIME_OR_CONDITION, own) else (phrase, matter)


def _holds(pattern: re.Pattern[str], text: str) -> bool:
    return bool(pattern.search(fold(own_words(text))))
