"""Tells words that report trouble from those that deny it, such as "0 errors"."""

import re

_TROUBLE = re.compile(
    r"(?:traceback|error|exception(?!al)|fail|fatal|panic|crash|abort|killed|segfault"
    r"|segmentation fault|out[ _-]?of[ _-]?memory|timed[ _-]?out|cancell?ed|preempted|evicted"
    r"|roll(?:ed[ _-]?)?back|timeout(?!\w*\"? ?[:=] ?\d)"  # With a number, it is a setting.
    r"|(?<![a-z])(?:oom|nan|(?-i:DEADLINE|REVOKED))(?![a-z]))\w{0,20}",
    re.I,
)
_PLURAL = r"(?:errors|error\(s\)|failures|exceptions|crashes|timeouts)"
_SINGULAR = r"(?:error|failure|exception|failed|failing|cancell?ed|aborted|killed|timed[ _]out)"
_COUNTED = r"(?:(?:tests?|jobs?|checks?|tasks?|new|fatal|critical) )?"
# A denial that is mistaken hides a failure, so "rank 0 failed" and "KeyError: 0" are none.
_DENIAL = re.compile(
    rf"\b(?:no|zero|without(?: any)?) {_COUNTED}(?:{_PLURAL}|{_SINGULAR}|nans?\b)"
    rf"|(?<![\w.])0 {_COUNTED}{_PLURAL}"
    rf"|(?:^|[,;|(] ?|\b(?:with|and|tests:|passed) )0 {_COUNTED}{_SINGULAR}"
    rf"|(?<![a-z])(?:(?:{_PLURAL}|failed(?=: 0))\"? ?[:=]"
    rf"|(?:{_PLURAL}|{_SINGULAR})(?:\w{{0,20}}\" ?:|(?:_count)?=))"
    r" ?(?:0|null|none|false|\"\"|\[\]|\{\})(?= ?(?:$|[,;|)}]|\.(?!\w))| +\w+[:=])",
    re.I | re.M,
)
_LONGEST_DENIAL = 80


def find_trouble(text: str) -> list[str]:
    """Each word that reports trouble."""
    return [word[0] for word in _TROUBLE.finditer(text) if not is_denied(text, *word.span())]


def is_denied(text: str, start: int, end: int) -> bool:
    """Whether this part of the text lies in a phrase such as "0 errors" or `"error": null`."""
    nearby = _DENIAL.finditer(text, max(start - _LONGEST_DENIAL, 0), end + _LONGEST_DENIAL)
    return any(denial.start() < end and start < denial.end() for denial in nearby)
