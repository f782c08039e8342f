"""Requests to remind, watch or cancel that are plain enough to read without a model."""

from core.parsing.normalize import phrases, read_request
from core.parsing.reminders import Reminder, read_reminder
from core.parsing.watches import WatchRequest, read_watch

__all__ = ["Reminder", "WatchRequest", "read_cancel", "read_reminder", "read_watch"]

_REMOVE = r"""(?:cancel|delete|remove|drop|clear|stop|kill|scrap|forget(?: about)?|dismiss|disable
    | turn off|get rid of|no more|no need for|i (?:don'?t|do not|no longer) (?:need|want))"""
_WHICH = r"(?:(?P<all>all(?: of)?|every|any|both) )?(?:(?:the|my|that|this|these|those|our) )?"
_ABOUT = r"(?:(?:about|to|for|on|of|re:?|regarding|that|called|named) |(?=at |[\"“]))"
_CANCELS = [
    phrases(
        rf"""{_REMOVE} {_WHICH}(?:(?P<name>(?:\S+ ){{1,6}}?))??reminder(?P<many>s)?
        (?: (?:that )?(?:i|you) (?:just )?(?:set|made))?(?:(?::\s|\s{_ABOUT})(?P<topic>.+))?"""
    ),
    phrases(
        rf"""(?:(?:stop|quit) reminding | (?:(?:you )?(?:don'?t|do not) (?:need|have) to
          | no need to | don'?t | do not) remind) (?:me|us)(?: {_ABOUT}(?P<topic>.+))?"""
    ),
]
_AFTERTHOUGHT = phrases(r"(?: (?:any ?more|again|now|for me|after all)){1,3}$")
# "Timer" means a reminder only after "cancel", since "remove the timer" may be about code.
_ALARM = phrases(r"^(cancel (?:\S+ ){0,4})(?:alarm|timer)(?=s?\b)")
_CONDITION_OR_MORE = phrases(
    r"""\b(?:if|when|once|after|until|unless|except|but|instead
      | and (?:then|set|remind|make|create|add))\b"""
)
_NOT_A_NAME = phrases(r"\b(?:and|from|in|with|of|about|to|for|a|an|the|sending|setting)\b")
_OPEN = phrases(r"(?:pending|open|active|upcoming|scheduled|existing|current)?")


def read_cancel(text: str) -> str | None:
    """Which reminder to cancel: its subject, "" if none is named, or "*" for all of them."""
    request = read_request(text)
    words = _ALARM.sub(r"\1reminder", _AFTERTHOUGHT.sub("", request.words))
    found = next(filter(None, (pattern.fullmatch(words) for pattern in _CANCELS)), None)
    if not found or request.question or _CONDITION_OR_MORE.search(words):
        return None
    parts = found.groupdict()
    name, topic = (parts.get("name") or "").strip(), parts["topic"] or ""
    if _NOT_A_NAME.search(name):  # "Remove the typo from the reminder" cancels nothing.
        return None
    subject = f"{'' if _OPEN.fullmatch(name) else name} {topic}".strip().strip('"“”')
    if subject.lower() in ("everything", "anything"):
        return "*"
    if subject.lower() in ("it", "that", "this"):
        return ""
    return subject or ("*" if parts.get("all") or parts.get("many") else "")
