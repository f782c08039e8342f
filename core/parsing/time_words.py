"""Spotting words about time that the grammar did not take.

These patterns read nothing. They raise the doubt that keeps half a time from passing for all of it.
"""

from core.parsing.normalize import phrases

_DAYS = r"(?:today|tonight|tomm?orr?ow|tmrw?|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)"
_MONTHS = r"""(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    | sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"""
_UNITS = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|fortnight|month|quarter|year)s?"
_PARTS = r"(?:morning|afternoon|evening|night)"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
# "The Monday report", "my 3pm" and "a table for Friday" describe the matter.
_NOT_DESCRIBING = "".join(
    rf"(?<!\b{word} )" for word in ("the", "my", "our", "your", "his", "her", "a", "an", "for")
)
_DAY = rf"""{_NOT_DESCRIBING}\b(?:{_DAYS} | {_MONTHS} {_NTH} | {_NTH} (?:of )?{_MONTHS}
      | (?:next|this|last) (?:{_UNITS}|weekend|{_PARTS}|{_MONTHS}) | \d{{4}}-\d\d-\d\d)\b(?!'s)
    | \b(?:on (?:the {_NTH}(?! floor)|\d\d?[/.]\d\d?|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)
      | in {_MONTHS} | (?:on|at|over) (?:the )?(?:weekends?|weekdays|christmas|easter)
      | on (?:\S+ ){{0,2}}(?:birthday|anniversary|day|eve|payday|thanksgiving|halloween))\b"""
_REPEAT = rf"""\b(?:(?:every|each) (?:\S+ ){{0,2}}?(?:{_UNITS}|{_DAYS}|weekday|weekend|{_PARTS})
      | every (?:other|few|so|\d+\w*) | everyday | (?:once|twice|times) (?:an?|per) {_UNITS}
      | (?:hourly|daily|nightly|weekly|monthly|yearly)$)\b"""
_CLOCK = rf"""{_NOT_DESCRIBING}\b(?<![:.])
      (?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m | \d\d?:\d\d | noon | midnight)\b
    | (?<!\blook )\b(?:at|around|by) (?:\d|(?:half|quarter|one|two|three|four|five|six|seven|eight
      | nine|ten|eleven|twelve)\b)
    | \b(?:in|within) (?:\S+ ){{0,3}}?(?:{_UNITS}|\d+[smhd]|bit|while|moment)\b | \bin \d+$
    | \b{_UNITS} (?:before|after|from|early|earlier|ahead|prior|ago|in advance)\b
    | \b(?:later|soon|sometime|eod|(?:in the|at) {_PARTS}
      | (?:at|around|during) (?:lunch|dinner|breakfast|bed|sunset|sunrise|dawn)(?:time)?
      | (?:end|start|beginning|middle) of (?:the |next |this )?{_UNITS})\b"""
_CONDITION = r"\b(?:before|(?<!look )after|until|till|unless|when(?:ever)?|once|if|as soon as)\b"

ANY_TIME = phrases(f"{_DAY}|{_REPEAT}|{_CLOCK}")
TIME_OR_CONDITION = phrases(f"{_DAY}|{_REPEAT}|{_CLOCK}|{_CONDITION}")
ANOTHER_DAY = phrases(_DAY)
ANOTHER_REQUEST = phrases(
    rf"""\b(?:remind|ping) me\b | \b(?:and|or|then) (?:again|(?:at|in) \d|every|{_DAYS} (?:at|to))
    | {_REPEAT} | \b(?:unless|only if)\b"""
)
LIMITS_A_SERIES = phrases(
    rf"""\b(?:until|till|except|between|starting|\d+ times|on (?:weekdays|weekends|{_DAYS})
      | for (?:\S+ ){{1,3}}(?:day|week|month)s?)\b | {_CLOCK}"""
)
# A time after one of these words belongs to the matter: "move the meeting to Friday".
DANGLING = phrases(
    r"""(?:^|\s)(?:to|for|from|by|of|until|till|since|before|after|between|and|or|not|than|the|a|an
      | my|our|is|are|was|it's|be|due|every|each|next|last|early|late|at|about|around|past
      | half|quarter|starts|ends|begins|expires|closes|opens|leaves|arrives
      | (?<!for )(?:a|\d+) weeks?)$"""
)
# "John 3:16", "the sun" and "1/2" can be parsed as times, but do not end a sentence as one.
PLAINLY_A_TIME = phrases(
    rf"""^(?:at|on|in|after|around|every|each|next|this|once|half|quarter)\b | ^@ | \d ?[ap]\.?m\b
    | :\d\d [a-z] | \b(?:{_DAYS}|{_MONTHS}|tmw|noon|midnight|everyday|later|\w+ly|eod|end of
      | yesterday|from now|\d{{4}}-\d\d)\b"""
)
# "The last Friday | of the month"
OF_A_PERIOD = phrases(rf"of (?:(?:the|this|next|every|each) )?(?:{_UNITS}|{_MONTHS})\b(?!'s)")
LOOKS_BACK = phrases(r"\b(?:yesterday|ago|last (?:night|[a-z]+day))\b")
# What follows a time with no "to" or "about" between may be the rest of that time.
MAY_CONTINUE_A_TIME = phrases(
    rf"""[\d(+~-] | (?-i:[A-Z]{{2,5}}\b) | \S+ time\b
    | (?!go|talk|reply|write|head)(?:\S+ ){{1,3}}(?:to|about)\b
    | (?:and|or|but|at|on|in|by|from|o'?clock|ish|am|pm|next|this|last|every|except|early|late
      | {_PARTS}|{_UNITS})s?\b"""
)
