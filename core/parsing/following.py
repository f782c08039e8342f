"""Reading "ping me too", "stop pinging me" and "I'm taking over"."""

import re
from dataclasses import dataclass
from typing import Literal

from core.parsing.normalize import phrases, read_request
from core.parsing.stops import read_stop

Wish = Literal["follow", "unfollow", "take"]


@dataclass(frozen=True, slots=True)
class Following:
    wish: Wish
    subject: str = ""  # empty if none is named


_ALSO = r"(?: (?:too|also|as ?well|instead(?: of @?\w+)?))"
_ABOUT = r"(?: (?:on|about|for|of|with|to|from|in on) (?P<subject>.{1,120}?))?"
_WHEN_OVER = r"""(?: (?:when|once|if|how)(?: (?P<subject>.{1,120}?)(?:'s| is| are| has| have)?)??[ ]
    (?:done|finish\w*|complete\w*|ready|over|end\w*|green|pass\w*|fail\w*|goes|turns out))"""
_PING = r"(?:ping|notify|tag|alert|update|message|mention)"
_PINGING = r"(?:pinging|notifying|tagging|alerting|updating|messaging|mentioning)"
_TELL_ME = rf"(?:(?:{_PING}|tell) me|let me know|lmk)"
_DO_NOT = r"(?:don'?t|do not|no need to|(?:you )?(?:don'?t|do not) (?:need|have) to)"
_OBJECT = r"(?: (?P<subject>.{1,120}?))?"
_THIS = r"(?:it|this|that|(?:this|that) (?:one|thread)|the (?:loop|pings|list))"
_FORMS: dict[Wish, list[str]] = {
    "take": [
        rf"(?:i(?:'?m| am) taking|i(?:'?ll| will| can) take|let me take|taking) over{_OBJECT}",
        rf"(?:i(?:'?m| am) taking|i(?:'?ll| will| can) take|let me take|taking){_OBJECT} over",
        r"""(?:i(?:'?m| am) taking|i(?:'?ll| will| can) take|let me take)[ ]
            (?:(?:it|this|this one) from here|this(?: one)?)""",
        r"i(?:'?ve| have)? got (?:it|this|this one) from here | i own (?:it|this) now",
        rf"(?:hand|assign|transfer){_OBJECT}(?: over)? to me",
        r"make (?:it|this) mine | take ?over",
    ],
    "unfollow": [
        rf"(?:unfollow|unsubscribe(?: me)?(?: from)?){_OBJECT}",
        rf"(?:(?:stop|quit) {_PINGING}|{_DO_NOT} {_PING}) me{_ABOUT}"
        r"(?: any ?more| again)?",
        rf"no more pings(?: for me)?{_ABOUT}",
        rf"(?:take|leave|count|keep) me (?:out|off)(?: of)?{_OBJECT}",
        rf"(?:remove|drop) me(?: from {_THIS})? | mute (?:it|this)(?: for me)?",
        r"i(?:'?m| am) (?:not following|no longer following)(?: (?:it|this))?(?: any ?more)?",
    ],
    "follow": [
        rf"{_TELL_ME}{_ALSO}{_ABOUT}",
        rf"(?:ping|notify|tag) me | add me(?: to {_THIS})?{_ALSO}? | count me in | following",
        rf"{_TELL_ME}{_ALSO}?{_WHEN_OVER}{_ALSO}?",
        rf"keep me (?:posted|updated|informed|in the loop){_ALSO}?{_ABOUT}{_ALSO}?",
        rf"(?:cc|subscribe|include) me{_ALSO}?{_ABOUT} | loop me in{_ALSO}?",
        rf"""i(?:'d| would)? (?:like|want)[ ]
            (?:a ping|updates|to (?:be|get) (?:pinged|notified)|to know){_ALSO}""",
        r"(?:i(?:'?ll| will| want to) )?follow(?: (?:it|this|along))?(?: too)? | subscribe",
    ],
}
_PATTERNS = [(wish, phrases(form)) for wish, forms in _FORMS.items() for form in forms]
_BETWEEN_CLAUSES = phrases(
    r"""\s*[,;.!—–]+\s+(?:and |so )? | \s(?:and|since|because|as|-)\s(?=i\b)
      | (?<=\btoo)\s(?=(?:i'?m|going|off)\b) | (?<=^\+1)\s"""
)
_LEAVING = r"""(?:on[ -]?call | (?:going|off|heading|headed) (?:to (?:bed|sleep)|home|out|offline)
    | (?:signing|logging) off | on (?:vacation|holiday|leave) | calling it a (?:day|night) | afk)"""
_REST = r"(?:go (?:(?:back )?to (?:bed|sleep)|home)|(?:go )?get some (?:sleep|rest)|(?:go )?sleep)"
_GOOD_NIGHT = rf"(?:(?:you (?:can|should) )?{_REST}|(?:good ?)?night|sleep well)(?: now)?"
_NAME = r"(?!(?:un)?(?:follow|subscribe)|takeover|stop)(?:@\w+|(?-i:[A-Z][a-z]+)|all|everyone)"
# These are reasons that people add, such as "I'm going to bed", or say to a colleague. They ask
# nothing of the agent, so it need not see them.
_REMARK = phrases(
    rf"""same(?: here)? | \+1 | me too | @?\w+ (?:has|has got|'s got) (?:it|this)
      | (?:(?:i(?:'?m| am)|@?\w+(?:'s| is)) (?:{_LEAVING}|asleep|away|off|out|taking over|on it)
        | {_LEAVING} | (?:i )?(?:need to|have to|gotta|gonna) {_REST} | bed ?time
      )(?: (?:for )?(?:now|today|tonight|the (?:day|night)|this week))?
      | {_GOOD_NIGHT}"""
)
# The comma in "Ada, go to bed" would otherwise leave the name as a clause of its own.
_GOOD_NIGHT_TO_SOMEONE = phrases(
    rf"(?:^|(?<=[,;.!] ))(?:{_NAME}[,:]? {_GOOD_NIGHT}|{_GOOD_NIGHT},? {_NAME})(?=[,;.!]|$)"
)
_NO_SUBJECT = phrases(rf"(?:{_THIS}|them|they|things|now)?(?: ?(?:from|for) @?\w+)?")
_ME_TOO = phrases(r"me (?:too|as ?well) | me | same(?: here| for me)? | \+1 | ditto")


def read_following(text: str) -> Following | None:
    """None if the message also says something else, because the agent must then get all of it."""
    if (stop := read_stop(text)) and stop.personal:  # `read_stop` also knows the other languages.
        return Following("unfollow", stop.subject or "")
    request = read_request(text)
    if request.question and not re.search(r"(?i) (?:too|as ?well)$", request.words):
        return None
    words = _GOOD_NIGHT_TO_SOMEONE.sub("good night", request.words)
    clauses = [read_request(clause).words for clause in _BETWEEN_CLAUSES.split(words)]
    read = {clause: _read_clause(clause) for clause in clauses if clause}
    found = [each for each in read.values() if each]
    wishes = {each.wish for each in found}
    says_more = any(not (wish or _REMARK.fullmatch(clause)) for clause, wish in read.items())
    if not found or says_more or ("unfollow" in wishes and len(wishes) > 1):
        return None
    subject = next((each.subject for each in found if each.subject), "")
    return Following("take" if "take" in wishes else found[0].wish, subject)


def is_me_too(text: str) -> bool:
    return bool(_ME_TOO.fullmatch(read_request(text).words))


def _read_clause(words: str) -> Following | None:
    for wish, pattern in _PATTERNS:
        if found := pattern.fullmatch(words):
            return Following(wish, bare_subject(found.groupdict().get("subject") or ""))
    return None


def bare_subject(words: str) -> str:
    words = re.sub(r"(?i)^over\b", "", words.strip(" .!")).strip()
    return "" if _NO_SUBJECT.fullmatch(words) else words
