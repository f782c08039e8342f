"""Reading "stop checking" and its everyday wordings.

A stop is carried out with no model, so anything doubtful is left to the agent, which can cancel.
The English wordings are here, and those of other languages in `languages/`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import chain

from core.parsing.languages import Language, languages_with
from core.parsing.normalize import (
    HAN,
    KANA,
    LONGEST_REQUEST,
    Request,
    in_plain_forms,
    phrases,
    read_request,
    single_spaced,
    unformatted,
    without_emphasis,
)
from core.parsing.prose import HIDDEN, outside_blocks, own_words


@dataclass(frozen=True, slots=True)
class Stop:
    subject: str | None
    halt: bool = False
    personal: bool = field(default=False, compare=False)  # It is only about the writer's own pings.


class _NotAStop(Enum):
    """What a clause is if it does not ask to stop."""

    REMARK = auto()  # A harmless aside, such as "it's done".
    DOUBT = auto()


# Longer clauses are slow to match, since the subject may be anywhere in them.
_LONGEST_CLAUSE = 160
_MARKS = " .,:;!?…—–¡¿"
_SPACE_BY_UNSPACED = phrases(f"(?<=[{HAN}{KANA}])[ ]|[ ](?=[{HAN}{KANA}])")
_QUOTATION_MARK = phrases('[`"„“”«»「」『』]')
_A_TIME = phrases(r"\d:\d\d | \b\d+ ?(?:h(?:rs?|\d\d)?|m|mins?|[ap]m)\b")
_CLAUSE = re.compile(r"(?:[^.,;!?…—–]|[.,?](?=[\w/]))+[.,;!?…—–]*")
_BOT_GREETING = re.compile(r"(?i)\A\s*(?:(?:hey|hi|ok|okay|yo)[ ,]+)?@?(?:checkback|bot)\b[ ,:]+")
_CLAUSE_SEPARATOR = phrases(
    r"\s-\s| (?:so|because|since|cause|cuz) (?=(?:you|i|we|it|the|please|stop|no)\b)"
)
_HALT = phrases(
    r"""(?:(?:stop+|halt|abort)(?: it| that| this| everything| all| working| right there| there
      | what you(?:'re| are) doing)? ?)+"""
)
_LOOKING = r"""(?:(?:re-?)?check(?:ing|in'?)(?:[ -]in| back(?: in)?| up)? | watching | monitoring
    | polling | tracking | waiting | following[ -]up | keeping (?:an eye|tabs|track|watch)
    | (?:updating|pinging|notifying) (?:me|us) | keeping (?:me|us) (?:posted|updated)
    | (?:sending|posting)(?: me| us)? (?:status )?updates | reporting back)"""
_LOOK = r"""(?:(?:re-?)?check(?:[ -]in| back(?: in)?| up)? | watch | monitor | poll | track
    | wait | follow[ -]up | keep (?:an eye|tabs) | report back
    | keep (?:me|us) (?:posted|updated))"""
_CHECK_INS = r"check[ -]?(?:ins?|backs?)"
_WAITS = rf"""(?:{_CHECK_INS} | watch(?:es|ers?)? | follow[ -]?ups? | waits?
    | checking | polling | (?:status|progress) (?:checks?|updates))"""
_NO_NEED = r"""(?:(?:there'?s |there is )?no (?:more |further |longer any )?(?:need|reason) to
    | (?:you |u |we )?(?:(?:don'?t|do not|no longer) (?:need|have) to|needn'?t|need not)
    | (?:i|we) (?:don'?t|do not|no longer) (?:need|want) you to)"""
_DO_NOT = r"(?:don'?t|do not)"
_END = r"(?:stop|cancel|end|call off|forget(?: about)?|never ?mind)"
# Said to an agent that writes code, "remove the polling" is about the code.
_REMOVE = rf"(?:{_END}|drop|clear|remove|delete|kill|disable|turn off|scrap)"
_DETERMINER = r"(?:(?:all|any) (?:of )?)?(?:(?:the|your|my|our|these|those|this|that|every) )?"
_OPEN = r"(?:(?:open|pending|scheduled|remaining|active|current|automatic|future|further) )?"
_ABOUT = r"(?:on|for|about|of|regarding|re:?|over)"
_OBJECT = rf"""(?: (?:with (?:me|us)\b ?)?(?:{_ABOUT}\b ?|whether |to see (?:if|whether) )?
    (?P<subject>.*))?"""
_TOPIC = rf"(?: {_ABOUT} (?P<subject>.+))?"
_STOPS = [
    phrases(pattern)
    for pattern in (
        rf"""(?:(?:you (?:should|could|need to|have to) |we can |time to |i said )?
          (?:stop(?:ping)?|quit|cease|cancel|give up(?: on)?|stop with the) | no more
          | (?:that'?s )?enough(?: with the| of the)? | {_DO_NOT} (?:bother|keep(?: on)?|continue)
          | {_DO_NOT} worry about
          | no (?:point|use)(?: in)? | {_NO_NEED} (?:keep(?: on)?|continue|carry on|be|bother)
        ) {_LOOKING}{_OBJECT}""",
        rf"(?:{_NO_NEED} | {_DO_NOT} (?:bother|continue) to)(?: continue to)? {_LOOK}{_OBJECT}",
        rf"{_DO_NOT} (?:check (?:back|in)|follow up|report back)(?: again)?{_TOPIC}",
        rf"{_DO_NOT} {_LOOK}(?: {_ABOUT})?(?: (?P<subject>.+?))?? (?:again|any ?more|any longer)",
        rf"{_END} {_DETERMINER}{_OPEN}(?:{_WAITS}|checks|monitoring){_TOPIC}",
        rf"{_REMOVE} {_DETERMINER}{_OPEN}(?:{_CHECK_INS}|watch(?:es)?){_TOPIC}",
        rf"{_REMOVE} {_DETERMINER}{_OPEN}(?P<subject>(?:\S+ ){{1,4}}?){_CHECK_INS}",
        rf"(?:stop|cancel|end) {_DETERMINER}{_OPEN}(?P<subject>(?:\S+ ){{1,3}}?)watch(?:es)?",
        rf"""(?:no (?:more|further) | enough(?: with the)? | no need for(?: any)?(?: more| further)?
          | (?:i|we) {_DO_NOT} (?:need|want)(?: any)?(?: more| the| further)? | stop with the
        ) (?:{_WAITS}|checks|updates)(?: needed| necessary)?{_TOPIC}""",
        rf"(?:(?:turn|switch|call) )?{_DETERMINER}{_WAITS} off{_TOPIC}",
        rf"{_END} (?:the |your |all (?:the )?)?updates{_TOPIC}",
        r"stop looking(?: (?:at|into) (?P<subject>it|this|that))?",
        rf"{_DO_NOT} check on (?P<subject>.+)",
        r"unwatch(?: (?P<subject>.+))?",
    )
]
_PERSONAL = phrases(
    r"""\b(?:(?:updating|pinging|notifying|sending|posting|keep(?:ing)?) me\b
      | ^i .*\bupdates\b | updates for me\b)"""
)
_TRAILING_FILLER = phrases(
    r"""(?: (?:for now|(?:right )?now|any ?more|any longer|any further|already|then|altogether
      | completely|entirely|immediately|for me|for good|from now on|at this point|here|though
      | after all|please|ok|okay|lol|mate|buddy|dude|bot)){1,4}$"""
)
_EVERYTHING = phrases(
    r"""(?:it|that|this|them|these|those|things|stuff|everything|anything|all|me|us|again|both
      | (?:all|any|both) of (?:it|them|that|this|these|those) | (?:it|them) all
      | (?:that|this) one | (?:the )?(?:status|progress) | updates)?"""
)
# These words make a stop conditional, a change of pace, or the first half of a longer request.
_CONDITION_WORDS = phrases(
    r"""\b(?:if|when(?:ever)?|once|after|until|till?|unless|before|while|as soon as|in case
      | except|but|instead|only|then|and|or|yet|because|every|each|often|frequently|so much
      | constantly|(?:hourly|daily)$|tomorrow|tonight|today|later|soon|overnight|noon|midnight
      | (?:at|by|in|around|past) \d+ | \d+ ?(?:[ap]m|[smh]|mins?|hrs?) | \d:\d\d
      | (?:second|minute|hour|day|week|night|weekend|morning|evening)s?$ | a (?:bit|while)
      | (?:mon|tues|wednes|thurs|fri|satur|sun)days?$ | reminders?
      | (?:is|was|means|does|did)(?:n'?t)? (?!(?:done|finished|up|ready|green|back)$)\S+
      | should|would|works|assuming|provided|eventually|some point|^case)\b"""
)
# In "the 5pm deploy" and "the backup and restore", such words are only part of a name.
_PART_OF_A_NAME = re.compile(r"(?i)(?<=^the )(?:\d[\d:]* ?[ap]m|\w+ and)(?= \w+$)")
_REMARK = phrases(
    r"""(?:i|we|it(?! (?:fails|breaks))|that|this|they|all|everything)(?:'?(?:ll|ve|m|s|re|d))?\b.*
    | (?:\S+ ){0,5}(?:done|finished|fixed|passed|failed|green|merged|live|resolved|over|fine|good
      | complete|completed|cancell?ed|up|worked|succeeded|landed|shipped|deployed)(?: now| already)?
    | enough | forget (?:about )?it | no worries | no need | no | (?:not|no longer) needed
    | leave it | thanks .*
    | (?:good|nice|great) (?:job|work) | false alarm | on second thoughts? | change of plans?"""
)
_NOT_A_REMARK = phrases(
    r"""\b(?:if|when(?:ever)?|once|after|until|unless|before|as soon as|in case|but|instead|keep
      | continue|carry on|said|says?|told|tells?|wrote|asked|typed?|command|phrase|kidding|joking
      | (?:want|need|like) (?:you|a|the|to know)|should|mean|meant|let me know|make|get|stop)\b"""
)


def read_stop(text: str) -> Stop | None:
    if len(text) > LONGEST_REQUEST or HIDDEN in outside_blocks(text.strip()):
        return None
    rows = _BOT_GREETING.sub("", in_plain_forms(without_emphasis(text))).splitlines()
    text = "; ".join(filter(None, map(unformatted, rows)))
    others = (_clauses_in(language, text) for language in languages_with("stop.cue", text))
    return next(
        filter(None, map(_stop_from_clauses, chain([_english_clauses(text)], others))), None
    )


def _stop_from_clauses(clauses: Iterable[Stop | _NotAStop]) -> Stop | None:
    """A message is a stop if it asks for one thing, and all the rest of it is harmless."""
    heard: list[Stop] = []
    remarks = False
    for clause in clauses:
        if isinstance(clause, Stop):
            heard.append(clause)
        elif clause is _NotAStop.REMARK:
            remarks = True
        else:
            return None
    stops = set(heard)
    if len(stops) > 1:  # In "Stop. Stop checking on the deploy.", the second says what is meant.
        stops.discard(Stop(None, halt=True))
    if len(stops) != 1:
        return None
    stop = stops.pop()
    stop = replace(stop, personal=all(each.personal for each in heard if each == stop))
    if stop.subject and _QUOTATION_MARK.search(own_words(stop.subject)):
        # The matching quotation mark is outside the subject, so the whole stop is a quotation.
        return None
    # "Stop, that's the wrong branch" is a correction, which the agent has to hear.
    return None if stop.halt and remarks else stop


def _english_clauses(text: str) -> Iterator[Stop | _NotAStop]:
    polite = False
    for clause in _CLAUSE.findall(_CLAUSE_SEPARATOR.sub("; ", text)):
        request = read_request(clause)
        # The clause is only a courtesy, as in "could you, please, stop checking?".
        if not request.words:
            polite = polite or bool(re.search(r"(?i)\b(?:can|could|would|will) you", clause))
        elif request.question and not polite:
            yield _NotAStop.DOUBT
        elif stop := _read_clause(request):
            yield replace(stop, personal=bool(_PERSONAL.search(request.words)))
        elif _REMARK.fullmatch(request.words) and not _NOT_A_REMARK.search(request.words):
            yield _NotAStop.REMARK
        else:
            yield _NotAStop.DOUBT


def _read_clause(request: Request) -> Stop | None:
    words = _TRAILING_FILLER.sub("", request.words)
    if _HALT.fullmatch(words):
        return Stop(None, halt=True)
    for pattern in _STOPS:
        if found := pattern.fullmatch(words) or pattern.fullmatch(request.words):
            subject = re.sub(r"(?i) again$", "", (found["subject"] or "").strip())
            if _EVERYTHING.fullmatch(subject):
                return Stop(None)
            return (
                None if _CONDITION_WORDS.search(_PART_OF_A_NAME.sub("", subject)) else Stop(subject)
            )
    return None


def _clauses_in(language: Language, text: str) -> Iterator[Stop | _NotAStop]:
    text = language.replace("stop.breaks", "; ", text.replace(" - ", "; "))
    text = single_spaced(language.replace("stop.ignored", " ", text))
    for clause in _CLAUSE.findall(text):
        bare = _SPACE_BY_UNSPACED.sub("", clause.strip(_MARKS))
        words = language.replace("stop.padding", "", bare).strip()
        is_question = "¿" in clause or "?" in clause[len(clause.rstrip(_MARKS)) :]
        if not words and not is_question:
            continue
        is_asked = is_question and not language.occurs("stop.polite", bare)
        if is_asked or len(words) > _LONGEST_CLAUSE:
            yield _NotAStop.DOUBT
        elif stop := _read_clause_in(language, words):
            yield replace(stop, personal=language.occurs("stop.personal", words))
        elif not words or language.covers("stop.remarks", words):
            yield _NotAStop.REMARK
        else:
            yield _NotAStop.DOUBT


def _read_clause_in(language: Language, words: str) -> Stop | None:
    if words.lower() == "stop" or language.covers("stop.halt", words):
        return Stop(None, halt=True)
    for pattern in language.patterns("stop.wordings"):
        if found := pattern.fullmatch(words):
            subject = (found.groupdict().get("subject") or "").strip()
            return _stop_of(subject, language)
    return None


def _stop_of(subject: str, language: Language) -> Stop | None:
    readers = language.with_lookalikes
    if not subject or any(each.covers("stop.everything", subject) for each in readers):
        return Stop(None)
    for each in readers:
        if _A_TIME.search(subject) or each.occurs("stop.qualified", subject):
            return None
        subject = _without_filler(each, subject)
    return Stop(subject) if subject else None


def _without_filler(language: Language, subject: str) -> str:
    """Drop articles and the like, so that "den Build" matches a wait named "build".

    A capital letter is kept, because the A of "Server A" is part of a name.
    """

    def kept(filler: re.Match[str]) -> str:
        return filler[0] if filler[0].isupper() and not subject.isupper() else " "

    for pattern in language.patterns("stop.filler"):
        subject = pattern.sub(kept, subject)
    return single_spaced(subject)


_A_CHECK = phrases(
    r"""\b(?:(?:re-?)?check | monitor | poll | watch | look (?:at|whether|if)
      | see (?:whether|if|how) | keep an eye | status of | progress of)"""
)


def is_checking(task: str) -> bool:
    """Whether scheduled work is the kind of thing that "stop checking" means."""
    task = in_plain_forms(task)
    return bool(_A_CHECK.search(task)) or any(languages_with("words.check", task))
