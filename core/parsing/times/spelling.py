"""One spelling for each way of typing or dictating a time, so that the grammar needs only that."""

import re
from functools import lru_cache

from core.parsing.normalize import phrases
from core.parsing.numbers import with_digits
from core.parsing.zones import MONTHS

DAY_NAME = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
MONTH_NAME = "(?:sept|" + "|".join(f"{name[:3]}(?:{name[3:]})?".lower() for name in MONTHS) + ")"

_ONE_TO_NINE = "(?:one|two|three|four|five|six|seven|eight|nine)"
_NTH = r"\d\d?(?:st|nd|rd|th)"
_ITEM = rf"(?:\d\d?(?:[:.]\d\d)?(?: ?[ap]m)?|{_NTH}|noon|{DAY_NAME}|morning|afternoon)"

# These are applied before number words become digits, because the digits no longer show where one
# number ends.
_DICTATED = [
    (phrases(pattern), meaning)
    for pattern, meaning in {
        rf"(?<!\bat )\btwenty[ -]twenty[ -](?={_ONE_TO_NINE}\b)": "202#",
        rf"\btwo thousand (?:and )?twenty[ -](?={_ONE_TO_NINE}\b)": "202#",
        rf"\b(?:oh|o|zero)[ -](?={_ONE_TO_NINE}\b)": "0#",
        rf"(\b{MONTH_NAME}) second\b": r"\1 2nd",
        rf"(?<!twenty[ -])\bsecond(?= (?:of )?{MONTH_NAME}\b)": "2nd",
        rf"\b({_ONE_TO_NINE}|ten|eleven|twelve)-(?=fifteen|twenty|thirty|forty|fifty)": r"\1 ",
    }.items()
]
# "January twenty five ten pm" is the 25th at 10, or the 20th at 5:10. And "3 times every day" may
# be three in all, or three in each.
_TWO_READINGS = phrases(
    rf"""\b{MONTH_NAME} (?:twenty|thirty) {_ONE_TO_NINE}[ ]
      (?:ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|oh)\b
    | \b(?:times|twice) (?:(?:every|each) (?!\d|{_ONE_TO_NINE}|\w+ (?:sec|min|hour))|\w+ly\b|on )"""
)
# This matches a count such as "a hundred and twenty minutes", but not the time of day "nine hundred
# hours".
_HUNDREDS = phrases(
    r"""(?P<counts>\b(?:in|after|every|for|next) )?\b(?P<hundreds>a|[1-9]) hundred
    (?: (?:and )?(?P<rest>\d\d?))?(?(counts)\b|(?= (?:sec|min|day|week|hours (?:from|later))))"""
)
_LIST = phrases(rf"\b{_ITEM}(?:, {_ITEM}){{1,12}},? (?:and|&) ")
_SPELLINGS = [
    (phrases(pattern), meaning)
    for pattern, meaning in {
        r"\b(202|0)#(?=\d)": r"\1",
        r"(?<![a-z])([ap])\. ?m\b\.?": r"\1m",
        r"(?<=\d) ?([ap]) m\b": r" \1m",
        r"(o'? ?clock) ([ap]) m\b": r"\1 \2m",
        r"\b([01]?\d|2[0-3]) hundred(?: hours)?\b": r"\1h00",
        r"(?<=\bat )(\d\d[ :]?\d\d) (?:hours|hrs)\b": r"\1",
        r"(?<=[a-z])–(?=[a-z])|(?<=\d)–(?=\d)": "-",
        r"(?<=[a-z])\.(?= |$)|[()]|,(?!\d)|(?<=[a-z]),|(?<=\d),(?=\d{4})|[—–]| - (?=\D)": " ",
        r"^(?=\d\d?(?:[. ]\d\d)? (?:tonight|tomorrow|this [mae]|in the [mae]))": "at ",
        r"@": " at ",
        r" ?& ?": " and ",
        r" +": " ",
        r"\b(?:tmrw?|tmw|tomo|tomm?orr?ow|tomoz|2morrow|2moro)\b": "tomorrow",
        r"\b(?:tonite|2nite)\b": "tonight",
        r"\b(?:at )?(?:this|(?:the )?same) time tomorrow\b": "in 1 day",
        r"\btomorrow (?:at )?(?:this|(?:the )?same) time\b": "in 1 day",
        r"\bnxt\b": "next",
        r"\bnite\b": "night",
        r"\bnoon ?time\b": "noon",
        r"(?<=tomorrow )am\b": "morning",
        r"(?<=\bat )(\d\d?)h\b": r"\1h00",
        r"\beach\b": "every",
        r"\beveryday\b": "every day",
        r"\b(?:week(?! day after)|work|working|business|biz)[ -]?(days?)\b": r"week\1",
        r"\b(?:the )?(?:end of (?:the )?(?:day|business)|close of business|cob)\b": "eod",
        r"\bfirst thing(?: in the morning)?\b": "in the morning",
        r"(?<=\dt)(\d\d:[\d:]+)(?=[+-]\d)": r"\1 utc",
        r"(?<=\d{4}-\d\d-\d\d)t(?=\d)": " ",
        r"(?<=\d)(?=(?:utc|gmt|z)\b)": " ",
        rf"({_NTH}|day|tomorrow|tonight) (?=\d\d? [0-5]\d\b(?! ?{MONTH_NAME}))": r"\1 at ",
        r"\b(\d\d?) (?=\d in the [mae])": r"\1 at ",
        r"(?<=\d(?:st|nd|rd|th)) (?=\d\d? in the [mae])|(?<=day) (?=\d\d? in the [mae])": " at ",
    }.items()
]


@lru_cache(maxsize=256)
def respelled(words: str) -> str:
    """The words in their standard spelling. They must already be in lower case."""
    for spelling, meaning in _DICTATED:
        words = spelling.sub(meaning, words)
    words = _LIST.sub(_with_ands, _HUNDREDS.sub(_as_digits, with_digits(words)))
    for spelling, meaning in _SPELLINGS:
        words = spelling.sub(meaning, words)
    return words


def has_two_readings(words: str) -> bool:
    return bool(_TWO_READINGS.search(words))


def _as_digits(found: re.Match[str]) -> str:
    hundreds = 1 if found["hundreds"] == "a" else int(found["hundreds"])
    return f"{found['counts'] or ''}{100 * hundreds + int(found['rest'] or 0)}"


def _with_ands(found: re.Match[str]) -> str:
    """Write a list with "and" in place of commas.

    Commas are dropped later, and "9, 12 and 3" must not become 9:12 and 3.
    """
    first, *others = re.split(r",? (?:and|&) |, ", found[0])[:-1]
    after_month = re.search(rf"\b{MONTH_NAME} $", found.string[: found.start()])
    is_day = bool(re.search(rf"^{DAY_NAME}$|(?:st|nd|rd|th)$", first) or after_month)
    # In "Friday, 9am and 5pm" the first comma is no part of the list.
    apart = is_day and bool(re.search(r"m$|:|noon|morning", others[0]) or first.isalpha())
    apart = apart and not re.fullmatch(DAY_NAME, others[0])
    return first + (" " if apart else " and ") + "".join(f"{item} and " for item in others)
