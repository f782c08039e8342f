"""Reading "watch <url> until …" and "tell me when <url> is up"."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from core.errors import Refused
from core.parsing.commands import in_ascii
from core.parsing.durations import read_duration
from core.parsing.normalize import LONGEST_REQUEST, fold, phrases, typed_request, without_closing
from core.parsing.prose import own_words
from core.parsing.watch_targets import BEFORE_OPTIONS, first_target
from core.ports.probe import Probe


@dataclass(frozen=True, slots=True)
class WatchRequest:
    probe: Probe
    every: float | None = None
    give_up_after: float | None = None


# The prober parses conditions. These parts of them are defined here, because they also decide where
# a sentence's options begin.
FROM_NOW_ON = r"from now(?: on(?:wards?)?)?|from here on|starting now|going forward"
STILL = (
    r"(?:(?:has |have )?stop(?:s|ped)? (?:changing|growing|updating|moving|printing|being written)"
    r"|(?:(?:is|are|stays?|remains?|has been) )?(?:unchanged|the same)"
    r"|(?:(?:has|have|does|do) ?n[o'’]t|no longer) (?:change[sd]?|grown?|grows)"
    r"|nothing (?:changes|has changed)"
    r"|(?:(?:there is|there are|has) )?no (?:changes?|(?:new )?output|new lines))"
)
# After a field's name, as in "state is idle", these words are the field's value.
QUIET = r"(?:(?:is|be|go|goes|stays|remains|has been) )?(?:quiet|silent|idle|stable)"

_TARGET_MARK = "\ue000"  # This replaces the target while the sentence is tidied.
_LITERAL_MARK = "\ue001"  # This replaces each quotation or regular expression after the target.
_LITERAL = re.compile(
    rf"""["“][^"“”]+["”]|`[^`]+`|(?<!\w)['‘][^'‘’]+['’](?!\w)|{_LITERAL_MARK}"""
    r"|(?<!\S)/\S.*?/[ims]*(?![^\s,.;!?])"
)
_WATCH = (
    r"(?:(?:start|keep) (?:watching|monitoring)|watch|monitor|poll|keep an eye on|wait (?:for|on))"
)
_TELL = r"""(?:(?:tell|ping|notify|alert|message|dm|nudge|remind) (?:me|us) | let (?:me|us) know
    | lmk | shout | give me a (?:shout|ping))"""
_WHEN = r"(?:when(?:ever)?|once|as soon as|if)"
_ASKS = phrases(
    rf"""(?:{_WATCH}(?: for)? | (?P<needs_condition>{_TELL},? {_WHEN} | wait (?:until|till)))
:?[ ]
    (?:(?:the|this|my|our) (?:\S+ ){{0,2}})?{_TARGET_MARK}(?P<rest>.*)"""
)
# This matches a target that comes last, as in "tell me when the build is done: <url>".
_TARGET_LAST = phrases(
    rf"({_TELL} {_WHEN}) (?:it|this|(?:the|this|my|our) \S+(?: \S+)??) "
    rf"((?:is|are) [a-z]+|[a-z]+s)[:,]? {_TARGET_MARK}$"
)
# "Tell me if <url> is safe" and "tell me when <url> was made" want an answer, not a watch.
_IS_A_QUESTION = phrases(
    rf"if (?!.*\b(?:changes|goes|comes|becomes|fails|finishes|exits|stops|ever|{FROM_NOW_ON})\b).*"
    r"|when (?:was|were) .*"
)
_UNTIL = phrases(rf"(?:until|till?|(?:and |then )*{_TELL} {_WHEN}|when|to(?: be)?|for)\b:? ?")
_EVERY = phrases(
    r"(?:\b(?:and )?(?:check|poll|look)(?:ing)? )?\b(?:every|each|once (?:an?|per|every))\b ?"
)
_LIMIT = phrases(
    r"\b(?:for|(?:and |but )?(?:giv(?:e|ing) up|stop|time ?out)(?: after)?|up to|at most) "
)
_SEARCHES_TEXT = phrases(r"\b(?:contains?|says?|shows?|includes?|reads?|mentions?|match(?:es)?)\b")
_STILLNESS = phrases(
    rf"(?:\b{STILL}|(?:^|\b(?:until|till?|to|be|it|it['’]s|file|log|output|page)) ?{QUIET}) $"
)
_FROM_NOW_ON = phrases(rf"^(?:{FROM_NOW_ON}),? |,? (?:{FROM_NOW_ON})\b")
_THEN_TELL = phrases(rf",? (?:and |then )+{_TELL}$")
_ANY_OPTION = phrases(rf"(?:^|,? )(?:{_UNTIL.pattern}|{_EVERY.pattern}|{_LIMIT.pattern})|,|$")
_ON_HOST = (
    r"\s*\bon\s+(?:the |host )?`?({})(?![.@]?[\w-])`?(?: (?:box|host|machine|server)\b)?[:,]?"
)
_ANY_HOST = r"[\w.@-]*\w"
_MOST_OPTIONS = 8
# A watch lasts a day, so what people add on their way to bed changes nothing.
_SIGN_OFF = phrases(
    r"""(?:(?<!contains)(?<!says)(?<!\bor)[ ]
        (?:overnight | all night(?: long)? | (?:for )?tonight | while i(?:['’]m away| sleep)
          | (?:for|over|during|through(?:out)?) the (?:whole |rest of the )?night
          | (?:until|till?) (?:the )?morning)
      | [,.;!]?[ ](?:[—–-][ ])?(?:i['’]?m |i am )?
        (?:(?:going|off|heading) to (?:bed|sleep) | logging off)
      | [,.;!][ ](?:(?:good ?)?night|gn) | [ ]?[🙏👀😴💤]){1,4}[.! ]*$"""
)
_ANOTHER_REQUEST = phrases(rf"\b{_WATCH} | \n\W*{_TELL},? {_WHEN}")
_PUNCTUATION = " ,;:.—–"


def read_watch(text: str, hosts: Collection[str] = ()) -> WatchRequest | None:
    """A request to watch something. Raises `Refused` for one that cannot be read for certain."""
    if len(text) > LONGEST_REQUEST:
        return None
    text = _spell_out_host(_SIGN_OFF.sub("", text), hosts)
    if not (target := first_target(text)):
        return None
    kind, address, start, end = target
    rest, on, last = address.rpartition(" on ")
    # Inside code marks, "on gpu" would be part of the command.
    if last.casefold() in hosts and on and text[:end].endswith(address):
        address, end = rest, end - len(on + last)
    before, after, host = text[:start], text[end:], None
    if hosts and kind != "url":
        before, after, host = _take_host(before, after, hosts)
    literals = iter(_LITERAL.findall(after))
    sentence = typed_request(before + _TARGET_MARK + _LITERAL.sub(_LITERAL_MARK, after))
    only_new = ""
    if _SEARCHES_TEXT.search(sentence) and _FROM_NOW_ON.search(sentence):
        sentence, only_new = _FROM_NOW_ON.sub("", sentence), " from now on"
    head, _, tail = _TARGET_LAST.sub(rf"\1 {_TARGET_MARK} \2", sentence).partition(_TARGET_MARK)
    head, early_every, early_limit = _take_options(head, strict=False)
    asks = _ASKS.fullmatch(f"{fold(head)} {_TARGET_MARK}{tail}")
    if not asks:
        return None
    _require_no_other_watch(after, hosts)
    rest, every, limit = _take_options(asks["rest"], strict=True)
    if asks["needs_condition"] and _IS_A_QUESTION.fullmatch(f"{head.split()[-1]} {rest}{only_new}"):
        return None
    until = _UNTIL.match(rest)
    if until and not asks["needs_condition"]:
        rest = rest[until.end() :]
    elif bool(rest) != bool(asks["needs_condition"]):
        return None  # "Watch <url> and summarise it" is left to the agent.
    rest = _THEN_TELL.sub("", without_closing(rest))
    if kind == "command" and "`" not in text[start:end] and in_ascii(address):
        raise Refused(
            "Your keyboard may have replaced some characters, so send the command in code marks. "
            f"In plain ASCII it is: {in_ascii(address)}"
        )
    if kind != "url" and not host and (last_words := _on_host(hosts, "$").search(rest)):
        raise Refused(
            f"“{last_words[0].strip()}” could name the host or be text to look for. Put the text "
            "in quotes, or the host right after what is watched."
        )
    probe = Probe(
        kind, address, re.sub(_LITERAL_MARK, lambda _: next(literals, ""), rest) + only_new, host
    )
    return WatchRequest(probe, every or early_every, limit or early_limit)


def _require_no_other_watch(text: str, hosts: Collection[str]) -> None:
    """A second request after the target would become part of the text to look for."""
    for verb in islice(_ANOTHER_REQUEST.finditer(own_words(text)), _MOST_OPTIONS):
        rest = _spell_out_host(text[verb.end() :], hosts)
        if target := first_target(rest):
            between = re.sub(_ON_HOST.format(_ANY_HOST), "", rest[: target[2]])
            if between.strip().lower() in ("", "the", "my"):
                raise Refused("That is more than one watch. Send each in a message of its own.")


def _on_host(hosts: Collection[str], followed_by: str = "") -> re.Pattern[str]:
    return re.compile(_ON_HOST.format(_one_of(hosts)) + followed_by, re.IGNORECASE)


def _one_of(names: Collection[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"


def _spell_out_host(text: str, hosts: Collection[str]) -> str:
    """A target may be written as for scp, such as "gpu:runs/train.log"."""
    found = re.search(rf"(?i)(?<!\S)({_one_of(hosts)}):(?!\d+\b|//)(?=\S)", text)
    if not found or first_target(text[: found.start()]):
        return text
    return f"{text[: found.start()]}on {found[1]} file {text[found.end() :]}"


def _take_host(before: str, after: str, hosts: Collection[str]) -> tuple[str, str, str | None]:
    """Cut "on gpu" out, wherever it cannot be part of a text to look for."""
    if on := _on_host(hosts).search(before):
        return before[: on.start()] + before[on.end() :], after, on[1].casefold()
    # Right after the target any name is taken as a host, so that a mistyped one gets a clear error.
    on = _on_host(hosts).match(after) or re.match(_ON_HOST.format(_ANY_HOST), after, re.IGNORECASE)
    if on is None:
        masked = _LITERAL.sub(lambda literal: _LITERAL_MARK * len(literal[0]), after)
        on = _on_host(hosts, rf"(?:{BEFORE_OPTIONS}|(?=[.!]$| (?:{FROM_NOW_ON})))").search(masked)
        earlier = masked[: on.start()] if on else ""
        if on is None or (_SEARCHES_TEXT.search(earlier) and not earlier.endswith(_LITERAL_MARK)):
            return before, after, None
    return before, after[: on.start()] + after[on.end() :], on[1].casefold()


def _take_options(text: str, *, strict: bool) -> tuple[str, float | None, float | None]:
    text, every = _take_length(_EVERY, text)
    text, limit = _take_length(_LIMIT, text)
    unread = _EVERY.search(own_words(text))
    if strict and unread and not _SEARCHES_TEXT.search(text, 0, unread.start()):
        said = text[unread.start() :].replace(_LITERAL_MARK, "…")
        raise Refused(f'I cannot read "{said}" as an interval. Try "every 30s" or "every 5 min".')
    return text.strip(_PUNCTUATION), every, limit


def _take_length(keyword: re.Pattern[str], text: str) -> tuple[str, float | None]:
    """Cut "every 30s" or "for 2h" out of a text, wherever it stands outside quotation marks."""
    for found in islice(keyword.finditer(own_words(text)), _MOST_OPTIONS):
        before = text[: found.start()]
        if (
            found[0].lower() == "for "
            and _STILLNESS.search(before)
            and not _SEARCHES_TEXT.search(before)
        ):
            continue  # "stops changing for 10m" is a condition
        for option in islice(_ANY_OPTION.finditer(text, found.end()), _MOST_OPTIONS):
            end = option.start()
            words = text[found.end() : end]
            seconds = read_duration(words) or (words.isalpha() and read_duration(f"1 {words}"))
            if seconds:
                return before.rstrip(_PUNCTUATION) + text[end:], seconds
    return text, None
