"""Reading "keep checking until 9am" and "all night"."""

import re
from dataclasses import dataclass

from core.errors import Refused
from core.parsing.normalize import LONGEST_REQUEST, phrases, read_request, unformatted
from core.parsing.prose import outside_blocks
from core.parsing.times import NeedsZone, read_when


@dataclass(frozen=True, slots=True)
class Extension:
    until: float
    subject: str  # empty if none is named
    is_whole_message: bool


_NIGHT_SECONDS_WITHOUT_ZONE = 12 * 3600.0
_MORNING = "9am"
_KEEP_CHECKING = r"""(?:(?:keep(?: on)?|continue|go on|carry on)[ ]
    (?:checking|watching|waiting|monitoring|looking|polling|going|an eye)|carry on|continue)"""
# In "the overnight build", the word describes the build and asks for nothing.
_OVERNIGHT = r"""(?<!the )(?<!my )(?<!our )over ?night
    (?=$|[.,;!?]|[ ](?:with|using|and|please|for|while|via|but|so|then|i)\b)"""
_ALL_NIGHT = rf"""(?:(?:for )?(?:all|the (?:whole|entire)|the rest of the) night(?: long)?
    | (?:all )?through(?:out)? the night | {_OVERNIGHT}
    | (?:until|till?|'til) (?:the |tomorrow )?morning)"""
_UNTIL = r"(?:until|till?|'til) (?P<time>[^,;!?]{1,60})"
_SUBJECT = r"(?: (?:on |for |at )?(?P<subject>[^.,;!?]{1,120}?))??"
_FORMS = [
    phrases(
        rf"""\b{_KEEP_CHECKING}{_SUBJECT}[ ]
        (?:(?P<night>{_ALL_NIGHT})\b | {_UNTIL} | (?P<span>for [^,;!?]{{1,60}}))"""
    ),
    phrases(
        rf"\b(?:check|watch|monitor|babysit|wait){_SUBJECT} (?:(?P<night>{_ALL_NIGHT})\b|{_UNTIL})"
    ),
    phrases(rf"^(?P<night>{_ALL_NIGHT})$"),
]
_NEGATED = phrases(r"\b(?:don'?t|do not|never|no need to|not|stop|why|didn'?t|won'?t)\b[^.,;!]*$")
_MORE = phrases(r"^for (?:another |the next )?| more\b")


def read_extension(text: str, now: float, zone: str | None) -> Extension | None:
    """Raises `NeedsZone` only if the request is the whole message.

    Otherwise a time that needs a missing zone is taken as twelve hours from now.
    """
    if len(text) > LONGEST_REQUEST:
        return None
    text = outside_blocks(text)
    request = read_request(text).words
    for words in (request, unformatted(text)):
        found = next(filter(None, (form.search(words) for form in _FORMS)), None)
        if found is None or _NEGATED.search(words[: found.start()]):
            continue
        parts = found.groupdict()
        is_whole = words is request and found.start() == 0 and found.end() == len(words)
        try:
            until, rest = _read_end(parts, now, zone)
        except NeedsZone:
            if is_whole:
                raise
            until, rest = now + _NIGHT_SECONDS_WITHOUT_ZONE, ""
        if until:
            subject = re.sub(r"(?i)^(?:it|this|that|them|on)$", "", parts.get("subject") or "")
            return Extension(until, subject, is_whole and not rest)
    return None


def _read_end(
    parts: dict[str, str | None], now: float, zone: str | None
) -> tuple[float | None, str]:
    """The moment at which checking ends, and the words that follow the time."""
    if parts["night"] and zone is None:
        return now + _NIGHT_SECONDS_WITHOUT_ZONE, ""
    phrase = _MORNING if parts["night"] else parts["time"] or _MORE.sub("", parts["span"] or "")
    words = phrase.split()
    for count in range(len(words), 0, -1):
        time = " ".join(words[:count]).rstrip(".")
        try:
            when = read_when(f"at {time}" if time.isdigit() and parts["time"] else time, now, zone)
        except NeedsZone:
            raise
        except Refused:  # The time may be in the past, and fewer words may still name one.
            continue
        if when and not when.rule:
            return when.due_at, " ".join(words[count:])
    return None, ""
