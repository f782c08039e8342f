"""Turning numbers that are written as words into digits."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_UNITS = {word: value for value, word in enumerate(_SMALL.split())}
_DECADES = {word: 20 + 10 * index for index, word in enumerate(_TENS.split())}
_VALUES = _UNITS | _DECADES
_NUMBER = re.compile(
    rf"\b(?:({'|'.join(_DECADES)})[ -]?({'|'.join(list(_UNITS)[1:10])})|({'|'.join(_VALUES)}))\b"
)
_ORDINAL_WORDS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_ORDINALS = {word: value for value, word in enumerate(_ORDINAL_WORDS.split(), 1)} | {
    "thirtieth": 30
}
# "Second" is a unit, unless it is "the second" or "the twenty-second".
_ORDINAL = re.compile(
    rf"\b(?:(twenty|thirty)[ -]|(?<=the )|(?!second))({'|'.join(_ORDINALS)})\b(?! thing)"
)


def with_digits(text: str) -> str:
    """Turn "twenty-five" into "25", and ordinals likewise, in a text in lower case."""
    text = _ORDINAL.sub(lambda found: f"{_DECADES.get(found[1], 0) + _ORDINALS[found[2]]}th", text)
    return _NUMBER.sub(
        lambda found: str(sum(_VALUES[word] for word in found.groups() if word)), text
    )
