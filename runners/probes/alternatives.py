"""Reads the texts in a condition: `Traceback or OOM`, `"sold out"`, `/loss=\\d+/`."""

import re

from core.errors import Refused

QUOTES = "\"'`“”‘’«»„"
_SLASHED = r"/(?P<pattern>.+?)/(?P<flags>[ims]*)"

# A quotation may hold quotes, as JSON does, but `"a" and "b"` is two.
QUOTED = "|".join(
    rf"[{marks}](?:(?![{marks}](?: (?:and|but|&&) |[,;] ?[{marks}])).)+?[{marks}]"
    for marks in ('"“”„«»', "'‘’", "`")
)
_BARE = r'(?>"[^"]*"|.)+?'
_OR = r",? (?:or|and/or) "
_LIST = rf"{_OR}|, | ?\|\|? ?"
_OPENING = re.compile(r"(?:either|(?:any|one) of:?) ", re.I)
_JSON_KEY = re.compile(r'"[^"]*" ?:')
_REGEX_SYNTAX = re.compile(r"\.[*+]|\\[dsw][*+{]|\\b.*\\b|\[(?:0-9|a-z)|\([^()]*\|", re.I)
_QUALIFIER = re.compile(
    r" (?:and|&&|but not|unless|except) | (?:twice|\d+ times)$| in the last \d"
    r"|\b(?:case[- ](?:in)?sensitive|ignoring case|in any case|neither .+ nor )"
    r"| (?:for|within) \d+ ?(?:[smhd]|secs?|seconds?|mins?|minutes?|hours?|days?)$",
    re.I,
)
_OTHER_CONDITION = re.compile(
    r"(?:if|when|until|it|it['’]s|stops|goes|exits|returns|matches"
    r"|the (?:process|job|file|page|command|log|output)) |\S+ (?:[<>!=]=?|is) |changes$",
    re.I,
)
_PERIOD = r"(?:night|day|week|weekend|morning|afternoon|evening)"
_TIMING = re.compile(
    r"(?<!\bor) (?:(?:until|till?) .+|overnight|tonight|hourly|for (?:now|a while|ever)|forever"
    rf"|(?:all|this|(?:for|over|during|through(?:out)?) the(?: rest of the| \w+)?) {_PERIOD}"
    r"|(?:every|for(?: the next)?) \d+(?:\.\d+)?(?: ?(?:nights?|weeks?|months?))?"
    r"|every (?:so often|(?:few|couple(?: of)?) \w+)"
    r"|(?:by|before) (?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|morning|tomorrow))$",
    re.I,
)


def unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 2 and text[0] in QUOTES and text[-1] in QUOTES else text


def read_texts(words: str, repeated: str) -> tuple[str, ...]:
    """Each alternative. `repeated` matches what may be said again before one, such as "contains".

    Raises `Refused` for words that, taken as text, would most likely never be found.
    """
    opening = _OPENING.match(words)
    pieces, joints = _split(words[opening.end() :] if opening else words, _LIST)
    if not joints:
        pieces = [words]  # "One of us" is not a list.
    bare = [piece for piece in pieces if not re.fullmatch(QUOTED, piece)]
    if bare and not opening and set(joints) == {", "}:
        raise Refused(
            f"“{words}” could be a list or one text. Put “or” before the last of a list, or put "
            "one text in quotes."
        )
    if bare and _REGEX_SYNTAX.search(re.sub(QUOTED, "", words)):
        raise Refused(
            f"“{words}” looks like a regular expression. Say “matches /…/” if it is one, or put "
            "it in quotes."
        )
    pieces[1:] = [re.sub(rf"(?i)^(?:{repeated})(?=.)", "", piece) for piece in pieces[1:]]
    for index, piece in enumerate(pieces):
        if not re.fullmatch(QUOTED, piece):
            _require_plain(piece, is_first=index == 0)
    return tuple(map(unquote, pieces))


def read_patterns(words: str) -> tuple[str, ...]:
    """Each regular expression, without its slashes or quotes."""
    patterns = []
    for piece in _split(words, _OR, rf"{QUOTED}|/.+?/[ims]*")[0]:
        pattern = unquote(piece)
        if slashed := re.fullmatch(_SLASHED, pattern):
            pattern = (f"(?{slashed['flags']})" if slashed["flags"] else "") + slashed["pattern"]
        elif re.fullmatch(r"/.+/(?:[gimsux]+| .*)", piece):
            raise Refused(f"I can't read what follows the last slash of {piece}.")
        patterns.append(pattern)
    return tuple(patterns)


def require_no_timing(words: str) -> None:
    """Refuse a text that ends in what is more likely meant as the watch's length or interval."""
    masked = re.sub(rf"{QUOTED}|(?<!\S)/.+?/[ims]*(?!\S)", lambda m: "_" * len(m[0]), words)
    if timing := _TIMING.search(masked):
        raise Refused(
            f"I can't read “{words[timing.start() + 1 :]}” as how long or how often to watch. Give "
            "a length with its unit, as in “for 14h”, “for 3 days” or “every 30s”. If it is part "
            "of the text to look for, put the text in quotes."
        )


def _split(words: str, joint: str, enclosed: str = QUOTED) -> tuple[list[str], list[str]]:
    piece = re.compile(rf"({enclosed}|{_BARE})(?:({joint})(?=.)|$)", re.I)
    found = piece.findall(words)
    return [text for text, _ in found], [between for _, between in found if between]


def _require_plain(text: str, *, is_first: bool) -> None:
    if re.fullmatch(_SLASHED, text):
        raise Refused(
            f"{text} could be a regular expression or a path. Say “matches {text}”, or put it in "
            "quotes."
        )
    if _QUALIFIER.search(text) or (not is_first and _OTHER_CONDITION.match(text)):
        raise Refused(
            f"“{text}” reads as a further condition, and a watch has only one. If it is text to "
            "look for, put it in quotes."
        )
    if (text[0] in QUOTES and not _JSON_KEY.match(text)) or text.lower().endswith(" or"):
        raise Refused(f"I can't tell which part of this is the text to look for: {text}")
