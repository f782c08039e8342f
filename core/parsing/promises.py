"""Noticing a follow-up that an agent promised in plain words.

The English wordings are here, and those of other languages in `languages/`.
"""

import re

from core.parsing.languages import PROMISE, Language, languages_with
from core.parsing.normalize import in_plain_forms, phrases, single_spaced
from core.parsing.prose import own_words

_SENTENCE = re.compile(r"(?:[^.!?;\n]|[.!?](?=\w))++[.!?;]*")
_ABBREVIATION_DOT = phrases(r"\b(ca|ggf|evtl|bzw|app?rox|env)\.")
_TAG_QUESTION = phrases(r", (?:ok(?:ay)?|all ?right|sounds? good)\?")
_CONTEXT_CHARS = 240  # The verb or the condition of a promise may be this far from its "I'll".

_WILL = phrases(
    r"""\b(?:(?:i|we)(?: ?'ll| will| shall| plan to| intend to| promise to)
      | (?:i'?m|i am|we're|we are) (?:going to|gonna)
      | (?P<let>let me)(?! know))\b
    | (?:^\W*|[,:—–-] ?)(?:will|ill)\b(?! (?:you|i|we|it|the|this|that)\b)
    | \b(?:i|we)(?:'m|'ve| am| have)? (?:\S+ ){1,12}?(?:and|but) will\b"""
)
_SOON = r"""(?:later | shortly | soon | tomorrow | tonight | periodically | regularly | afterwards?
    | (?:in|within|after|every) (?:about |around |roughly |approximately |another |~ ?)?
      (?:\d[\d.–-]* ?|(?:[a-z-]+ ){1,3})?
      (?:s|m|h|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?|bit|while|moment|few)
    | at \d\d?(?::\d\d| ?[ap]m) | in the morning | next week | on [a-z]{3,6}day)\b"""
_EVENT = r"(?:when(?:ever)?|once|as soon as|the moment|after|until|if|as it)\b"
_ADVERBS = r"(?:(?:[a-z]+ly|also|then|just|now|still|be sure to|make sure to|try to|go|be),? ){0,3}"
_VERB_STARTS = rf"(?:^ |,? (?:and|then) |, ){_ADVERBS}"
_FOLLOW_UP = phrases(
    rf"""{_VERB_STARTS}(?:
        (?:check|circl|report|writ|loop|ping)(?:e|ing)? back
      | (?:get|getting|come|coming) back (?:to you|with|here) | back (?:with|in|to you)
      | check(?:ing)? in(?= (?:with|on|again)\b|\W*$)
      | let(?:ting)? (?:you|u|everyone|the team|@\S+)(?: all| both)? know(?! that\b|:)
      | follow(?:ing)?[ -]up(?! (?:that|this|the)\b) | touch base | in touch
      | keep(?:ing)? (?:you|everyone|this thread)(?: all)?[ ]
        (?:posted|updated|informed|in the loop|up to date|apprised)
      | keep(?:ing)? (?:an eye|a close eye|tabs|watch)
      | (?:keep(?: on)?|continue(?: to)?) (?:check|watch|monitor|poll|track)(?:ing)?
      | monitor(?:ing)? | watch(?:ing)? (?:it|the|this|that|for(?! th(?:at|is)\b)) | stay on it
      | tell you how (?:it|that|they) (?:goes|went|go)
      | wait for (?!you\b)(?:\S+ ){{1,3}}to (?:finish|complete)
      | report (?:on )?(?:the|its) (?:results?|outcome)(?!:)
      | (?:update|ping|notify|alert|message|dm|nudge|tag) you | reach out
      | (?:give|send|get) you (?:an? |another |the )?(?:\w+ )?(?:update|shout|heads[ -]up|ping)
      | (?:post|send|share|provide) (?:an|another|a status|a progress) update
    )\b"""
)
_LOOK_AGAIN = phrases(
    rf"""{_VERB_STARTS}(?:re-?check | (?:check|look|poll|(?:take|have) a look)(?: \S+){{0,5}} again
      | (?:take|have) another look | check (?:up )?on)\b"""
)
_ACT_LATER = phrases(
    rf"""{_VERB_STARTS}(?:(?:re-?)?(?:check|look|try|run|poll) | (?:take|have) (?:a|another) look
      | tell you | remind you | report | post | share | send | update | confirm | verify
      | come back | back | revisit | resume | continue | pick | review | summari[sz]e | reply
      | give you | have (?:an update|the results?|more))(?:ing)?\b"""
)
_LATER = phrases(rf"\b(?:{_SOON}|(?!if\b|after (?:this|that)\b){_EVENT})")
_AWAITED = phrases(
    r"""\b(?:once|when|after|as soon as) (?:\S+ ){1,4}?
    (?:finishes|completes|passes|lands|(?:is |are |has )?(?:done|finished|ready|green))\b"""
)
_NOW = phrases(r"\b(?:now|right away|below|first)\b|:\s*$")
_WITHOUT_WILL = phrases(
    rf"""\byou(?:'ll| will) (?:hear (?:back )?from me | hear back
        | (?:get|receive) (?:an update|a ping|a message) (?:from me|{_EVENT}|{_SOON}))
    | (?:^\W*|[,:—–-] ?|\bi'm |\bi am )(?:
        stay tuned | more (?:updates? )?to (?:come|follow) | updates? to follow
      | (?:checking (?:back|again|in)|(?:be )?back(?: with \w+ \w+)?|next (?:check|update|look))[ ]
        (?:{_SOON}|{_EVENT})
      | keeping an eye on | expect an update)"""
)
_FROM_A_PERSON = r"""your | approvals? | confirmation | input | instructions | answers? | reply
    | decision | go-ahead | sign-off | feedback | reviews? | reviewers? | someone | user | @\S+"""
# A terse note such as "Waiting for CI" is a promise only if it is a whole clause. "Waiting for CI
# took ages" is not one.
_TERSE_NOTE = phrases(
    rf"""(?:^\W*|[,:—–] ?|\s-\s|\b(?:i'm|i am|we're|we are)[ ])
      (?:(?:so|and|now|still|just|currently) ){{0,2}}(?P<note>
        (?:more(?: news| details| info| updates?)? | (?:an |another |next |full |final )?
            (?:updates?|results?|report|summary|numbers|details|look|check))
          (?: (?:to (?:come|follow)|coming|incoming|will follow)\b
          | (?: from me)? (?:{_SOON}(?=\W*$|,| or so| {_EVENT})|in (?:ten|five|\d\d?)(?=\W*$)
            | (?:when|once|as soon as|as) (?:i|it|they|there|the|ci|done|ready)\b))
      | (?:waiting|standing by|holding(?: off)?) (?:for|on|until)[ ]
          (?!you|(?:\S+ ){{0,3}}(?:{_FROM_A_PERSON})\b)(?=\S)
      | awaiting (?:the )?(?:\S+ )?(?:results?|completion|ci|build|tests)\b
      | (?:watching|monitoring|polling|keeping (?:tabs|watch) on)[ ]
          (?:it|the|this|that|ci|for|until|now|closely)\b
      | (?:(?<=still )|(?<=i'm ))(?:waiting|watching|monitoring)(?=\W*$)
      | keeping you (?:posted|updated) | hang tight | sit tight
      | (?:going to|gonna|planning to) (?:(?:check|report|circle) back|keep an eye|let you know)
      | (?:(?:reporting|circling|coming) back|following up|re-?checking|retrying|pinging you
          | (?:looking|trying|polling) again|checking (?:\S+ ){{1,3}}again)[ ]
          (?:{_SOON}|(?:when|once|as soon as)\b)
      | (?:merging|deploying|posting|sending|resuming|continuing|reporting) (?:\S+ ){{0,3}}?
          (?:once|as soon as)\b(?=[ ]\w))"""
)
_FULL_SENTENCE = phrases(
    r"""^(?:(?!\b(?:if|when|once|until|till|before|which|that|so|and|as soon as)\b)[^,—–(])*?
    (?:\b(?:is|isn't|was|wasn't|are|were|took|takes|can|could|would|should|might|means|makes|made
        | causes|caused|costs?|adds|helps|shows|showed|requires|needs|has|had|did|does|doesn't
        | didn't|won't|failed|timed out|wastes|avoids|blocks|revealed|uses|no longer|used to
        | now (?:works|times))\b | :|\|)"""
)
_NEGATED = phrases(r"^ (?:[a-z]+ly |also |then |just )?(?:not|never|no longer|stop|be unable)\b")
_DISCLAIMED = phrases(
    r"""\b(?:(?:can'?t|cannot|won'?t|not|n't|never) (?:promise|say|guarantee|think|claim|mean|sure)
      | don'?t (?:think|expect) | doubt | said | wrote | (?:say|says|saying|like|such as))
    (?: that)?[,:]? ?$"""
)
_THE_PERSON_ACTS = r"""\b(?:
    (?:if|once|when|after|until|as soon as|provided|assuming|should) (?:you|u)\b
      (?! (?:need to|don'?t mind|wake|get back|can\b(?! (?:send|share|give))))
  | (?:once|when|after|with|pending|on|upon|as soon as|if) (?:i (?:have|get|receive|hear) )?your[ ]
      (?:approval|go-ahead|go ahead|ok|okay|confirmation|answer|reply|sign-off|say-so|decision)
  | (?:once|when|after|if) (?:i hear (?:back )?from you|approved|confirmed)
  | wait (?:for|on) (?:you|your (?:approval|go-ahead|go ahead|ok|confirmation|answer|reply))
  | if (?:so|yes|needed|wanted|desired|that (?:helps|works)|(?:that|it)(?:'d| would) (?:help|be)))
    \b"""
_NEEDS_PERSON_BEFORE = phrases(
    rf"""{_THE_PERSON_ACTS}
    | (?:^\W*|[,:—–] ?)(?:just |please )*(?:let me know|tell me|send|give me|share|paste|say|reply
        | confirm|approve|ping me|drop|provide|ask|pick|choose|point me)\b.*\b(?:and|then),? $"""
)
_NEEDS_PERSON_AFTER = phrases(_THE_PERSON_ACTS)
_CLAUSE_BREAK = phrases(
    r"[—–(] | \s-\s | , (?:but|so|and|or|though)\b | \b(?:let me know|tell me|ping me|feel free)\b"
)


def promises_follow_up(text: str) -> bool:
    """Whether the author says that they will come back.

    Quoted promises do not count, and neither do those that depend on the person doing something
    first.
    """
    prose = _TAG_QUESTION.sub(".", re.sub(r"[*_]", "", in_plain_forms(own_words(text))))
    # This joins a sentence that was wrapped over two lines.
    prose = re.sub(r"(?<=[a-z,])\r?\n(?=[a-z])", " ", prose)
    prose = _ABBREVIATION_DOT.sub(r"\1", prose)
    sentences = set(map(single_spaced, _SENTENCE.findall(prose)))
    return any(map(_promises, sentences)) or any(
        _promises_in(language, sentence)
        for language in languages_with("promise.cue", prose)
        for sentence in sentences
    )


def mentions_reminder(text: str) -> bool:
    return "remind" in text.casefold() or any(languages_with("words.reminder", text))


def _promises_in(language: Language, sentence: str) -> bool:
    patterns = language.patterns("promise.wordings")
    if language.occurs("promise.later", sentence):
        patterns = patterns + language.patterns("promise.if_later")
    for pattern in patterns:
        for found in pattern.finditer(sentence):
            before = sentence[max(0, found.start() - _CONTEXT_CHARS) : found.start()]
            after = sentence[found.end() : found.end() + _CONTEXT_CHARS]
            after = language.replace("promise.next_thought", "—", after)
            thought = re.split(r"[—–(¿]|\s-\s", after, maxsplit=1)[0]
            is_question = "?" in thought[-2:] or "¿" in before
            around = before + PROMISE + thought
            readers = language.with_lookalikes
            if not (is_question or any(each.occurs("promise.unless", around) for each in readers)):
                return True
    return False


def _promises(sentence: str) -> bool:
    for pattern in (_WILL, _WITHOUT_WILL, _TERSE_NOTE):
        for found in pattern.finditer(sentence):
            before = sentence[max(0, found.start() - _CONTEXT_CHARS) : found.start()]
            after = sentence[found.end() : found.end() + _CONTEXT_CHARS].partition(" I'll ")[0]
            if pattern is _WILL and not _is_follow_up(before, after, let_me=bool(found["let"])):
                continue
            if pattern is _TERSE_NOTE and _FULL_SENTENCE.match(found["note"] + after):
                continue
            thought = _CLAUSE_BREAK.split(after, maxsplit=1)[0]
            if not (
                thought.endswith("?")
                or _DISCLAIMED.search(before)
                or _NEEDS_PERSON_BEFORE.search(before)
                or _NEEDS_PERSON_AFTER.search(thought)
            ):
                return True
    return False


def _is_follow_up(before: str, after: str, *, let_me: bool) -> bool:
    if _NEGATED.match(after):
        return False
    if let_me:  # "let me check again" is about this very turn, unless it says when
        return bool((_FOLLOW_UP.match(after) or _ACT_LATER.match(after)) and _LATER.search(after))
    if _FOLLOW_UP.search(after) or (_LOOK_AGAIN.search(after) and not _NOW.search(after)):
        return True
    if _AWAITED.search(after):
        return True
    acts = _ACT_LATER.search(after) or _LOOK_AGAIN.search(after)
    return bool(acts and (_LATER.search(after) or _LATER.match(before.lstrip("-•# "))))
