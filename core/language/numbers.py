"""Numbers that are written out."""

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


def with_digits(text: str) -> str:
    """Turn "twenty-five" into "25", in a text in lower case."""
    return _NUMBER.sub(
        lambda found: str(sum(_VALUES[word] for word in found.groups() if word)), text
    )
