"""Spotting words about time that the grammar did not take.

These patterns only detect such words. A caller that finds one gives up, so that part of a time is
never mistaken for the whole of it.
"""

import re
from collections.abc import Iterable
from itertools import takewhile

from core.parsing.normalize import fold, phrases
from core.parsing.prose import own_words
from core.parsing.times.spelling import DAY_NAME, respelled

_DAYS = r"(?:today|tonight|tomm?orr?ow|tmrw?|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)"
_MONTHS = r"""(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    | sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"""
_UNITS = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|fortnight|month|quarter|year)s?"
_PARTS = r"(?:morning|afternoon|evening|night)"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
# In "the Monday report", "my 3pm" and "a table for Friday", the time describes the matter.
_NOT_DESCRIBING = "".join(
    rf"(?<!\b{word} )" for word in ("the", "my", "our", "your", "his", "her", "a", "an", "for")
)
_NOT_AFTER_PREPOSITION = r"(?<!\bfor )(?<!\babout )(?<!\bto )"
_ANOTHER_PERIOD = rf"""{_NOT_AFTER_PREPOSITION}(?<!\bthe )\b(?:the )?
    (?:(?:following|next|(?:up)?coming|subsequent) (?:{_UNITS}|weekend|weekday|{_DAYS}|{_PARTS})
      | (?:{_UNITS}|{_DAYS}) (?:after(?: next| that)?$|after next|following))\b(?!'s)"""
_DAY = rf"""{_NOT_DESCRIBING}\b(?:{_DAYS} | {_MONTHS} {_NTH} | {_NTH} (?:of )?{_MONTHS}
      | (?:next|this|last) (?:{_UNITS}|weekend|{_PARTS}|{_MONTHS}) | \d{{4}}-\d\d-\d\d)\b(?!'s)
    | \b(?:on (?:the {_NTH}(?! floor)|\d\d?[/.]\d\d?|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)
      | (?:in|mid|early|late)[ -]{_MONTHS}
      | (?:on|at|over) (?:the )?(?:weekends?|weekdays|christmas|easter)
      | on (?:\S+ ){{0,2}}(?:birthday|anniversary|day|eve|payday|thanksgiving|halloween))\b
    | {_ANOTHER_PERIOD}
    | {_NOT_AFTER_PREPOSITION}\bthe (?:{_NTH} (?:of )?{_MONTHS}\b|\d\d?(?:st|nd|rd|th)$)
    | \bin (?:\S+ ){{1,3}}?(?:(?:week)?day|week|fortnight|month|year)s?\b | \bin 20\d\d\b"""
_REPEAT = rf"""\b(?:(?:every|each) (?:\S+ ){{0,2}}?(?:{_UNITS}|{_DAYS}|weekday|weekend|{_PARTS})
      | every (?:other|few|so|\d+\w*) | everyday | (?:once|twice|times) (?:an?|per) {_UNITS}
      | (?:hourly|daily|nightly|weekly|monthly|yearly)$)\b"""
_CLOCK = rf"""{_NOT_DESCRIBING}\b(?<![:.])
      (?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m | \d\d?:\d\d | noon | midday | midnight
        | \d\d? o'? ?clock | \d\d? [0-5]\d$ | \d\d?h\d\d | (?:half|quarter) (?:past|to) \d+)\b
    | (?<!\blook )\b(?:at|around|by) (?:\d|(?:half|quarter)\b)
    | \b(?:in|within) (?:\S+ ){{0,3}}?(?:{_UNITS}|\d+[smhd]|bit|while|moment)\b | \bin \d+$
    | \b{_UNITS} (?:before|after|from|early|earlier|ahead|prior|ago|in advance)\b
    | \b(?:later|soon|sometime|eod|(?:in the|at|early|late|mid)[ -]{_PARTS}
      | (?:lunch|dinner|bed)time$
      | (?:at|around|during) (?:lunch|dinner|breakfast|bed|sunset|sunrise|dawn)(?:time)?
      | (?:end|start|beginning|middle) of (?:the |next |this )?{_UNITS})\b"""
_CONDITION = r"\b(?:before|(?<!look )after|until|till|unless|when(?:ever)?|once|if|as soon as)\b"

ANY_TIME = phrases(f"{_DAY}|{_REPEAT}|{_CLOCK}")
TIME_OR_CONDITION = phrases(f"{_DAY}|{_REPEAT}|{_CLOCK}|{_CONDITION}")
ANOTHER_DAY = phrases(_DAY)
# These words change even a full day and hour: "on Monday at 9 to call Ben the following week".
ANOTHER_PERIOD = phrases(rf"(?:{_ANOTHER_PERIOD})$")
ANOTHER_REQUEST = phrases(
    rf"""\b(?:remind|ping) me\b | \b(?:and|or|then) (?:again|(?:at|in) \d|every
      | (?:on |next )?{_DAYS} (?:at|to|about))
    | {_REPEAT} | \b(?:unless|only if)\b"""
)
LIMITS_A_SERIES = phrases(
    rf"""\b(?:until|till?|through \S*(?:day|\d)|except|excluding|between|starting|ending
      | \d+ (?:more )?times|twice|on (?:weekdays|weekends|{_DAYS})
      | for (?:\S+ ){{1,3}}(?:day|week|month|year)s?
      | for the (?:next|rest of) (?:\S+ ){{0,2}}{_UNITS}
      | (?:this|next) (?:week|month)$|(?:from|as of) (?:next )?{_DAYS}$
      | (?:in|during) {_MONTHS}$)\b | {_CLOCK}"""
)
# A time after one of these words belongs to the matter: "move the meeting to Friday".
DANGLING = phrases(
    r"""(?:^|\s)(?:to|for|from|by|of|until|till|since|before|after|between|and|or|not|than|the|a|an
      | my|our|is|are|was|it's|be|due|every|each|next|last|early|late|at|about|around|past
      | following|(?:up)?coming|previous|subsequent|same|mid|hundred|thousand
      | half|quarter|starts|ends|begins|expires|closes|opens|leaves|arrives
      | (?<!for )(?:a|\d+) weeks?)$"""
)
# The end of a sentence is taken as its time only if it matches this. "John 3:16", "the sun" and
# "1/2" would otherwise be read as times.
PLAINLY_A_TIME = phrases(
    rf"""^(?:at|on|in|after|around|every|each|next|this|once|half|quarter)\b | ^@ | \d ?[ap]\.?m\b
    | :\d\d [a-z] | \b(?:{_DAYS}|{_MONTHS}|tmw|noon|midnight|everyday|later|\w+ly|eod|end of
      | yesterday|from now|weekdays?|until|till?
      | \d+(?:st|nd|rd|th) of|\d{{4}}-\d\d)\b"""
)
# This matches the end of a time such as "the last Friday of the quarter".
OF_A_PERIOD = phrases(
    rf"^of (?:(?:the|this|that|next|following|coming|every|each) )*(?:{_UNITS}|{_MONTHS})\b(?!'s)"
)
LOOKS_BACK = phrases(r"\b(?:yesterday|ago|last (?:night|[a-z]+day))\b")
# What follows a time with no "to" or "about" between may be the rest of that time.
MAY_CONTINUE_A_TIME = phrases(
    rf"""[\d(+~-] | (?-i:[A-Z]{{2,5}}\b) | \S+ time\b
    | (?!go|talk|reply|write|head)(?:\S+ ){{1,3}}(?:to|about)\b
    | (?:and|or|but|at|on|in|by|from|o'?clock|ish|am|pm|next|this|last|every|except|early|late
      | {_PARTS}|{_UNITS})s?\b"""
)

_TIME_WORD = phrases(
    rf"""{_DAYS} | {DAY_NAME} | {_MONTHS} | {_UNITS} | {_PARTS}s? | week(?:end|day)s? | business
    | working | \d[\d:./h-]*(?:st|nd|rd|th|[ap]m?|ish|[smhd])? | [ap]\.?m? | m | o'?clock | clock
    | oh | hundred | thousand | half | noon | midday | midnight | eod | next | following | last
    | (?:up)?coming | subsequent | previous | after | before | past | early | late | later | mid
    | until | till? | times | twice | sharp | ish | (?:lunch|dinner|bed)(?:time)? | breakfast
    | christmas | easter | thanksgiving | end | beginning | middle | every | other"""
)
_JOINING_WORD = phrases(r"the|an?|of|on|at|in|and|or|o|this|that|from|by|around|between|for")


def holds(pattern: re.Pattern[str], text: str) -> bool:
    """Whether the author's own words hold the pattern, typed or dictated."""
    words = fold(own_words(text)).lower()
    return bool(pattern.search(words) or pattern.search(respelled(words)))


def run_of(words: Iterable[str]) -> int:
    """How many of these words, from the first on, could all be part of a time."""
    run = list(takewhile(may_be_part, words))
    return (
        len(run)
        if any(_word_matches(_TIME_WORD, word) and word.lower() != "a" for word in run)
        else 0
    )


def may_be_part(word: str) -> bool:
    return _word_matches(_TIME_WORD, word) or _word_matches(_JOINING_WORD, word)


def _word_matches(kind: re.Pattern[str], word: str) -> bool:
    pieces = respelled(fold(word).lower()).strip(" .:;").split()
    return bool(pieces) and all(map(kind.fullmatch, pieces))
