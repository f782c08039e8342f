"""The form in which text is searched, so that both databases find the same."""

import re
import unicodedata

# Quotes and Markdown's marks are left out, so that "dont" finds "don’t" and "**don't**".
_LEFT_OUT = "'’‘‚‛ʼʻ´`′＇\"“”„«»*\\\u00ad\u200b\u2060\ufeff"
_PUNCTUATION = str.maketrans(dict.fromkeys(_LEFT_OUT) | dict.fromkeys("‐‑‒–—−", "-"))
# Accents, and the vowel points of Hebrew and Arabic.
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670]")
# Unicode does not take these apart.
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def for_search(text: str) -> str:
    """Without case, accents or apostrophes. Each character is folded by itself."""
    text = text.translate(_PUNCTUATION)
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)
