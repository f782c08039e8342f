"""Telling small talk from a plain yes or no."""

from core.parsing.normalize import phrases, unformatted

_SMALL_TALK = phrases(
    r"""(?:\W*(?:lol\w* | lmao | rofl | (?:ha|he){2,}h? | ha | same(?: here)? | me too | ugh | oof
      | wow | omg | yikes | nice | cool | hm+ | classic | true | right | good question | no idea
      | idk | thanks | thank you | thx | ty | brb)\b)*\W*"""
)
_YES_OR_NO = phrases(
    r"""(?:\W*(?:yes | yeah | yep | yup | sure | ok(?:ay)? | no | nope | nah | please | thanks
      | go(?: ahead| on| for it)? | do(?: it)? | don'?t | not yet | proceed | continue | carry on
      | keep (?:going|waiting|checking) | that | y | sounds good | lgtm | retry | try again
      | ja | nein | s[ií] | sim | não | oui | non | да | нет | 是的? | 好的? | はい | いいえ | 네
      | 아니요)\b)+\W*
      | (?:yes|yeah|yep|no|nope), .+"""
)
_MAX_CHARS = 100


def is_small_talk(text: str) -> bool:
    return len(text) <= _MAX_CHARS and bool(_SMALL_TALK.fullmatch(unformatted(text)))


def is_yes_or_no(text: str) -> bool:
    is_short = len(text) <= _MAX_CHARS and not is_small_talk(text)
    return is_short and bool(_YES_OR_NO.fullmatch(unformatted(text)))
