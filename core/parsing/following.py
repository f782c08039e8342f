"""Reading "ping me too", "stop pinging me" and "I'm taking over"."""

import re
from dataclasses import dataclass
from typing import Literal

from core.parsing.normalize import phrases, read_request

Wish = Literal["follow", "unfollow", "take"]


@dataclass(frozen=True, slots=True)
class Following:
    wish: Wish
    subject: str = ""  # empty if none is named


_ALSO = r"(?: (?:too|also|as well|instead))"
_ABOUT = r"(?: (?:on|about|for|of|with|to|from|in on) (?P<subject>.{1,120}?))?"
_WHEN_OVER = r"""(?: (?:when|once|if|how) (?P<subject>.{1,120}?)(?:'s| is| are| has| have)?[ ]
    (?:done|finish\w*|complete\w*|ready|over|end\w*|green|pass\w*|fail\w*|goes|turns out))"""
_PING = r"(?:ping|notify|tag|alert|update|tell|message|mention)"
_PINGING = r"(?:pinging|notifying|tagging|alerting|updating|mentioning)"
_OBJECT = r"(?: (?P<subject>.{1,120}?))?"
_FORMS: dict[Wish, list[str]] = {
    "take": [
        rf"(?:i(?:'?m| am) taking|i(?:'?ll| will| can) take|let me take|taking) over{_OBJECT}",
        rf"(?:i(?:'?m| am) taking|i(?:'?ll| will| can) take|let me take|taking){_OBJECT} over",
        r"""(?:i(?:'?m| am) taking|i(?:'?ll| will| can) take|let me take)[ ]
            (?:(?:it|this|this one) from here|this(?: one)?)""",
        rf"(?:hand|assign|give|transfer){_OBJECT}(?: over)? to me",
        r"make (?:it|this) mine | take ?over",
    ],
    "unfollow": [
        rf"(?:unfollow|unsubscribe(?: me)?(?: from)?){_OBJECT}",
        rf"(?:(?:stop|quit) {_PINGING}|(?:don'?t|do not|no need to) {_PING}) me{_ABOUT}"
        r"(?: any ?more| again)?",
        rf"no more pings(?: for me)?{_ABOUT}",
        r"(?:take|leave|count|keep) me (?:out|off)(?: of)?(?: (?:it|this|this one|the loop))?",
        r"i(?:'?m| am) (?:not following|no longer following)(?: (?:it|this))?(?: any ?more)?",
    ],
    "follow": [
        rf"(?:{_PING} me|let me know){_ALSO}{_ABOUT}",
        rf"(?:{_PING} me|let me know){_ALSO}?{_WHEN_OVER}{_ALSO}?",
        rf"keep me (?:posted|updated|informed|in the loop){_ALSO}?{_ABOUT}{_ALSO}?",
        rf"(?:cc|subscribe|include) me{_ALSO}?{_ABOUT} | loop me in{_ALSO}?",
        rf"i(?:'d| would)? (?:like|want) (?:a ping|to be (?:pinged|notified)|to know){_ALSO}",
        r"(?:i(?:'?ll| will| want to) )?follow(?: (?:it|this|along))?(?: too)? | subscribe",
    ],
}
_PATTERNS = [(wish, phrases(form)) for wish, forms in _FORMS.items() for form in forms]
_BETWEEN_CLAUSES = phrases(r"\s*[,;.!—–]+\s+(?:and |so )? | \s(?:and|since|because|as|-)\s(?=i\b)")
_NO_SUBJECT = phrases(r"(?:it|this|that|them|they|things|(?:this|that) one)?(?: ?from @?\w+)?")


def read_following(text: str) -> Following | None:
    """None unless the message says nothing else, so that the agent gets whatever more there is."""
    request = read_request(text)
    if request.question:
        return None
    clauses = [read_request(clause).words for clause in _BETWEEN_CLAUSES.split(request.words)]
    read = [_read_clause(clause) for clause in clauses if clause]
    found = [each for each in read if each]
    wishes = {each.wish for each in found}
    if not found or len(found) < len(read) or ("unfollow" in wishes and len(wishes) > 1):
        return None
    subject = next((each.subject for each in found if each.subject), "")
    return Following("take" if "take" in wishes else found[0].wish, subject)


def _read_clause(words: str) -> Following | None:
    for wish, pattern in _PATTERNS:
        if found := pattern.fullmatch(words):
            return Following(wish, bare_subject(found.groupdict().get("subject") or ""))
    return None


def bare_subject(words: str) -> str:
    words = re.sub(r"(?i)^over\b", "", words.strip(" .!")).strip()
    return "" if _NO_SUBJECT.fullmatch(words) else words
