"""Reading "remind me …" and "check again …": which words give the time, and which the matter."""

import re
from dataclasses import dataclass
from typing import Literal

from core.language.prose import own_words
from core.language.times import When, place
from core.language.times.grammar import MOST_WORDS, parse
from core.language.times.phrase import Phrase
from core.language.wording import fold, phrases, plain, read_request, typed_request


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
      | (?P<ping>(?:ping|nudge|poke|buzz|alert|notify|message|dm|wake) me(?: up| again)?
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
_NO_SUBJECT = phrases(r"it|that|this|them|things|back|in")

_DAYS = r"(?:today|tonight|tomorrow|tmrw?|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)"
_MONTHS = r"""(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    | sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"""
_UNITS = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|fortnight|month|quarter|year)s?"
# "The Monday report", "tomorrow's call" and "a table for Friday" describe the matter.
_DESCRIBING = "".join(
    rf"(?<!\b{word} )"
    for word in ("the", "my", "our", "your", "his", "her", "their", "a", "an", "for")
)
_DAY_WORDS = rf"""{_DESCRIBING}\b(?:{_DAYS} | {_MONTHS} \d\d?(?:st|nd|rd|th)? | \d\d?(?:st|nd|rd|th)? (?:of )?{_MONTHS}
      | (?:next|this|last) (?:{_UNITS}|weekend|morning|afternoon|evening|night|{_MONTHS})
      | \d{{4}}-\d\d-\d\d)\b(?!'s)
    | \b(?:on (?:the \d\d?(?:st|nd|rd|th)?(?! floor)|\d\d?[/.]\d\d?|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)
      | in {_MONTHS} | (?:on|at|over) (?:the )?(?:weekends?|weekdays|christmas|easter))\b"""
_REPEAT_WORDS = rf"""\b(?:(?:every|each) (?:\S+ ){{0,2}}?(?:{_UNITS}|{_DAYS}|weekday|morning|evening|night)
      | everyday | (?:once|twice|times) (?:an?|per) {_UNITS} | (?:hourly|daily|weekly|monthly|yearly)$)\b"""
_CLOCK_WORDS = rf"""{_DESCRIBING}\b(?<![:.])(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m | \d\d?:\d\d | noon | midnight)\b
    | (?<!\blook )\b(?:at|around|by) \d
    | \b(?:in|within) (?:\S+ ){{0,3}}?(?:{_UNITS}|\d+[smhd]|bit|while|moment)\b | \bin \d+$
    | \b{_UNITS} (?:before|after|from|early|ahead|prior|ago)\b
    | \b(?:later|soon|sometime|eod|(?:in the|at) (?:morning|afternoon|evening|night)
      | (?:at|around|during) (?:lunch|dinner|breakfast|bed|sunset|sunrise|dawn)(?:time)?
      | (?:end|start|beginning|middle) of (?:the |next |this )?{_UNITS})\b"""
_CONDITION = r"\b(?:before|(?<!look )after|until|till|unless|when(?:ever)?|once|if|as soon as)\b"
_TIME_WORDS = phrases(f"{_DAY_WORDS}|{_REPEAT_WORDS}|{_CLOCK_WORDS}")
_LEFT_OVER = phrases(f"{_TIME_WORDS.pattern}|{_CONDITION}")
_ANOTHER_DAY = phrases(f"{_DAY_WORDS}|{_REPEAT_WORDS}")
_ANOTHER_REQUEST = phrases(
    rf"""\b(?:remind|ping) me\b | \b(?:and|or|then) (?:again|(?:at|in) \d|every|{_DAYS} (?:at|to))
    | {_REPEAT_WORDS} | \b(?:unless|only if)\b"""
)
_ENDS_A_SERIES = phrases(
    rf"""\b(?:until|till|except|between|starting|\d+ times
      | for (?:\S+ ){{1,3}}(?:day|week|month)s?)\b | {_CLOCK_WORDS}"""
)
# A time after one of these words belongs to the matter: "move the meeting to Friday".
_DANGLING = phrases(
    r"""(?:^|\s)(?:to|for|from|by|of|until|till|since|before|after|between|and|or|not|than|the|a|an
      | my|our|is|are|was|it's|be|due|every|each|next|last|this|early|late|at|about|around|past
      | half|quarter|starts?|ends?|begins?|expires?|closes|opens|leaves|arrives)$"""
)
_PLAINLY_A_TIME = phrases(
    rf"""^(?:at|on|in|after|around|every|each|next|this|once|@)\b | ^@ | \d ?[ap]\.?m\b | from now
    | \b(?:{_DAYS}|{_MONTHS}|tomm?orr?ow|tmw|noon|midnight|everyday|later|\w+ly|eod|\d{{4}}-\d\d)\b"""
)
_MAY_GO_ON_WITH_THE_TIME = phrases(
    r"""(?:[\d(+~-] | (?-i:[A-Z]{2,5}\b) | \S+ time\b | (?!go|talk|reply|write|head)(?:\S+ ){1,3}(?:to|about)\b
      | (?:and|or|but|at|on|in|by|from|o'?clock|ish|am|pm|next|this|last|every|except|early|late
        | morning|afternoon|evening|night|week|month|year)s?\b)"""
)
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
    if not before.words and _is_about_something_else(asks, fold(rest)):
        return None
    words = f"{before.words} {asks['how_often'] or ''} {rest}".split()
    checking = bool(asks["check"])
    phrase, matter = _split(words, checking=checking)
    if checking:
        return _check(sentence, phrase, matter, now, zone)
    if asks["ping"] and not phrase and not _TIME_WORDS.search(fold(rest)):
        return None
    return Reminder(matter, phrase and place(phrase, now, zone), "remind")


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
    timed = phrase and (phrase.delay or phrase.clocks or phrase.repeats)
    if not timed and not (again and (phrase or _TIME_WORDS.search(fold(matter)))):
        return None
    subject = _CHECK_TRIMMINGS.sub("", matter)
    subject = "" if _NO_SUBJECT.fullmatch(subject) else subject
    return Reminder(subject, phrase and place(phrase, now, zone), "check")


def _split(words: list[str], *, checking: bool) -> tuple[Phrase | None, str]:
    """The time and the matter. Without a time that is beyond doubt, all the words are the matter."""
    if checking and words and words[0].lower().strip(",") == "again":
        words = words[1:]
    lead, used = _leading_time(words)
    rest = " ".join(words[used:])
    announced = _LEADS_IN.match(rest) or " ".join(words[:used]).endswith(":")
    matter = _matter(rest)
    if lead is None:
        found = _time_within(matter)
    elif not announced and _doubtful_sequel(rest, checking=checking):
        found = None
    else:
        found = _time_after(lead, matter)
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
        if not _begins_a_time(words[start]) or not _PLAINLY_A_TIME.search(plain(said)):
            continue
        if phrase := parse(said):
            return phrase, " ".join(words[:start]).rstrip(_EDGES + ".")
    return None


def _begins_a_time(word: str) -> bool:
    """Not a word that `parse` would pass over as a courtesy: "turn right at 5", "say hi at 5"."""
    return bool(read_request(word).words)


def _doubtful_sequel(rest: str, *, checking: bool) -> bool:
    if checking and re.match(r"(?i)(?:again\b|(?:on|whether|if) \D)", rest):
        return bool(_TIME_WORDS.search(fold(rest)))
    return bool(_MAY_GO_ON_WITH_THE_TIME.match(rest) or _holds(_LEFT_OVER, rest))


def _time_after(lead: Phrase, matter: str) -> tuple[Phrase, str] | None:
    """A sentence that opens with a time may finish it at the end: "on Friday to pay at 3pm"."""
    exact = bool(lead.clocks or (lead.delay and lead.delay.seconds) or _ticks(lead))
    dated = bool(lead.said - {"clocks", "part", "zone"})
    if not (exact and dated) and (tail := _trailing_time(matter)) and not _DANGLING.search(tail[1]):
        both = lead.joined(tail[0])
        # In "at 5 to prepare for the talk on Friday", Friday is the talk's.
        theirs = exact and not tail[0].repeats and re.search(r"(?i)\b(?:for|about|the)\b", tail[1])
        return (both, tail[1]) if both and not theirs and not _holds(_LEFT_OVER, tail[1]) else None
    doubts = [_ANOTHER_REQUEST]
    doubts += [] if exact else [_LEFT_OVER]
    doubts += [] if dated else [_ANOTHER_DAY]
    doubts += [_ENDS_A_SERIES] if lead.repeats else []
    return None if any(_holds(doubt, matter) for doubt in doubts) else (lead, matter)


def _ticks(phrase: Phrase) -> bool:
    return bool(phrase.interval and phrase.interval.seconds)


def _time_within(text: str) -> tuple[Phrase, str] | None:
    """A time at the end, or just before the last "about …": "call Bob at 3 about the lease"."""
    found = _trailing_time(text)
    if not found and (last := re.fullmatch(r"(?i)(.+)( (?:about|regarding|re:?) .+)", text)):
        found = _trailing_time(last[1])
        found = (found[0], found[1] + last[2]) if found and not _DANGLING.search(found[1]) else None
    if not found or _DANGLING.search(fold(found[1])):
        return None
    phrase, matter = found
    if re.search(r"(?i)\blook at \d+$", text):
        return None
    own = re.sub(r"(?i)^if |(?<=check )if |(?<=see )if |(?<=ask )if ", "", matter)
    return None if _holds(_LEFT_OVER, own) else (phrase, matter)


def _holds(pattern: re.Pattern[str], text: str) -> bool:
    return bool(pattern.search(fold(own_words(text))))
