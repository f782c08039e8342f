"""Finding the people and agents that a text mentions or addresses by name."""

import re
from collections.abc import Iterable

from core.parsing.normalize import fold
from core.parsing.prose import own_words

# Chinese, Japanese and Korean put no space around a name: "请@Ada看一下", "@田中さん".
_IS_CJK = r"[^\x00-\u3040]"  # The exact ranges would be slow to compile.
_MENTION_STARTS = rf"(?:(?<![^\W_])|(?<={_IS_CJK}))(?<![/@\\])(?<!\w[._+-])"
_NAME_ENDS = rf"""(?:(?:さん|様|님|씨)|(?<!{_IS_CJK})(?={_IS_CJK})|(?![^\W_]|[-_./@][^\W_]))"""


def named(text: str, names: Iterable[str]) -> list[str]:
    """The names that stand as `@Name` in prose, in order of appearance."""
    return _find_names(text, names, "{mention}")


def addressed(text: str, names: Iterable[str]) -> list[str]:
    """As `named`, and also a name used as a form of address: "reviewer, look at this"."""
    greeting = r"(?:hey|hi|hello|ok|okay|thanks|thank you|and|now|so|please)"
    opens = r"(?:^|(?<=[.!?] )|(?<=。))[*_ ]{{0,4}}"
    asks = r"(?= (?:please|pls|(?:can|could|would|will) you|what do you)\b)"
    return _find_names(
        text,
        names,
        "{mention}"
        rf"|{opens}(?:{greeting},? )?{{name}}"
        rf"(?:[*_]{{{{0,3}}}}(?:[,:](?![0-9a-z_/:])|、| [—–-] )|{asks})"
        rf"|{opens}(?:hey|hi|hello|thanks|thank you),? {{name}}"
        r"|(?:, |\bover to you,? ){name}(?=\?)"
        r"|\b(?:you|please), {name}(?=[.!]|$)",
    )


def _find_names(text: str, names: Iterable[str], forms: str) -> list[str]:
    known = sorted({name for name in names if name.strip()}, key=lambda name: (-len(name), name))
    if not known:
        return []
    spellings = [r"[ \t]+".join(map(re.escape, fold(name).split())) for name in known]
    name = rf"({'|'.join(spellings)}){_NAME_ENDS}"
    pattern = forms.format(name=name, mention=rf"{_MENTION_STARTS}@{name}")
    found = re.finditer(pattern, fold(own_words(text)), re.IGNORECASE | re.MULTILINE)
    written = dict.fromkeys(match[match.lastindex or 0] for match in found)
    meant = (
        next(
            name
            for name, spelling in zip(known, spellings, strict=True)
            if re.fullmatch(spelling, words, re.IGNORECASE)
        )
        for words in written
    )
    return list(dict.fromkeys(meant))
