"""Reducing what a person typed to the request in it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import cast

# No request that is read without a model is longer. The limit also bounds every pattern's work.
LONGEST_REQUEST = 2000

# These are ranges of code points, for use inside a character class.
HAN = "\u3005\u3400-\u9fff"
KANA = "\u3041-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
CJK = HAN + KANA + HANGUL


class _CompiledOnUse:
    """Compiling all of this package's patterns would add a tenth of a second to every start."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(without_layout(self.pattern), re.IGNORECASE)

    def __getattr__(self, name: str) -> object:
        return getattr(self._compiled, name)


def without_layout(pattern: str) -> str:
    return re.sub(r"\n *", "", re.sub(r"\s+\| ", "|", pattern))


def phrases(pattern: str) -> re.Pattern[str]:
    """Compile, at its first use, a case-insensitive pattern that may span several lines.

    Line breaks, indentation and the spaces around ` | ` are removed. Any other space must match.
    """
    return cast("re.Pattern[str]", _CompiledOnUse(pattern))


_LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("’‘ʼ´′＇", "'"),
        **dict.fromkeys("‐‑‒−", "-"),
        # Case-insensitive patterns take these for ASCII letters, but `str.lower` does not.
        **dict(zip("ıİſ", "iIs", strict=True)),
        **dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " "),
        **dict(zip("：，？！．０１２３４５６７８９", ":,?!.0123456789", strict=True)),
    }
)
_UNSPACED_MARKS = str.maketrans(
    {wide: f"{mark} " for wide, mark in zip("。｡、､，；！？", "..,,,;!?", strict=True)}
)
_MARK_BEFORE_CJK = phrases(r"[.,;!?](?=[^\x00-\u3040])")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_EMOJI = re.compile(
    "[\U0001f000-\U0001faff\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\u203c\u200d\ufe0f]"
    r"|(?<![\w:]):(?:[a-z][a-z0-9_+-]{1,40}|\+1|100):(?::skin-tone-\d:)?(?!\w)"
    r"|(?<!\S)[:;]-?[)(DP](?!\S)"
)
_EMPHASIS = re.compile(
    r"(?<![\w*/.])(\*{1,3}|_{1,3})(?=[^\s*_])(.{1,300}?)(?<=[^\s*_])\1(?![\w*]|\.\w)"
)

_POLITE_OPENING = phrases(
    r"""(?:would you mind | (?:can|could|would|will) (?:you|u|ya) | (?:can|could) we
      | ok(?:ay)? | kk? | alright | all right | right | hey(?: there)? | hi(?: there)? | hello
      | yo | oh | ah | um+ | hm+ | so | and | also | well | actually | btw | yes | yeah | yep | sure
      | great | cool | nice | perfect | awesome | got it | sorry | now | just | kindly
      | please | pls | plz | thanks(?: a lot| for (?:the|your) help)? | thank you | thx | ty
      | never ?mind(?! the) | nvm
      | (?:no|nah|nope|good|fine|wait)(?=[,.!]) | go ahead and | feel free to | let'?s
      | (?:you|u) (?:can|may) | i(?:'d| would) like (?:you )?to | i (?:want|need) you to
      | (?:be|make) sure to | don'?t forget to
    )(?:[\s,.!:;…—–]+|$)(?:- )?"""
)
_POLITE_CLOSING = phrases(
    r"""(?:(?<!\bsay)(?<!\bsays)(?<!\bcontains)
        (?<!\bto)(?<!\bof)(?<!\ba)(?<!\bthe)(?<!\bsend)
        (?:^|\s-\s|[\s,;—–])
        (?:please(?: and thank you)? | pls | plz
          | (?:many )?thanks(?: (?:a lot|so much|again|in advance|for (?:the|your) help))?
          | thank you(?: (?:so|very) much)? | thx | ty | cheers)
      | , ?(?:ok(?:ay)? | (?:will|would|can|could) you)
    )$"""
)
_END_PUNCTUATION = " .,;:!?…—–"
_MAX_CLOSINGS = 12


@dataclass(frozen=True, slots=True)
class Request:
    words: str
    question: bool  # It ends in a question mark, and is not a polite request such as "can you …?".


def fold(text: str) -> str:
    """Swap typographic characters for their plain forms, one for one."""
    return text.translate(_LOOKALIKES)


def in_plain_forms(text: str) -> str:
    """Like `fold`, but also applies NFKC and puts a space after each CJK punctuation mark."""
    text = unicodedata.normalize("NFKC", fold(text.translate(_UNSPACED_MARKS)))
    return text if text.isascii() else _MARK_BEFORE_CJK.sub(r"\g<0> ", text)


def single_spaced(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def without_emphasis(text: str) -> str:
    return _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text))


def unformatted(text: str) -> str:
    """One line with no typography, emoji or emphasis, in the case in which it was typed."""
    return single_spaced(without_emphasis(_EMOJI.sub(" ", single_spaced(fold(text)))))


def _opening_length(text: str) -> int:
    """The length of the polite words that open a folded text, such as "ok, could you please"."""
    position = 0
    while found := _POLITE_OPENING.match(text, position):
        position = found.end()
    return position


def without_closing(text: str) -> str:
    """Drop the thanks and punctuation that end a text."""
    text = text.rstrip(_END_PUNCTUATION)
    for _ in range(_MAX_CLOSINGS):
        found = _POLITE_CLOSING.search(text)
        if not found:
            break
        text = text[: found.start()].rstrip(_END_PUNCTUATION)
    return text


def _without_last_emoji(text: str) -> str:
    for found in reversed(list(_EMOJI.finditer(text))):
        if text[found.end() :].strip(_END_PUNCTUATION):
            break
        text = text[: found.start()]
    return text


def typed_request(text: str) -> str:
    """A sentence without the courtesies around it, and otherwise as it was typed."""
    if len(text) > LONGEST_REQUEST:
        return ""
    text = without_emphasis(single_spaced(text))
    while emoji := _EMOJI.match(text):
        text = text[emoji.end() :].lstrip()
    text = text[_opening_length(fold(text)) :]
    bare = _without_last_emoji(text).rstrip(_END_PUNCTUATION)
    return without_closing(text if without_closing(bare) == bare else bare)


def read_request(text: str) -> Request:
    """A sentence without its courtesies. One that is too long to be a request has no words."""
    if len(text) > LONGEST_REQUEST:
        return Request("", question=False)
    text = unformatted(text)
    start = _opening_length(text)
    words = without_closing(text[start:])
    opening, closing = text[:start], text[start + len(words) :]
    polite = re.search(r"(?i)\b(?:can|could|would|will) (?:you|u|ya|we)\b|\bpl", opening + closing)
    return Request(words, question="?" in closing and not polite)
