"""Commands about a person's time zone, and a conversation's settings."""

from core import wording
from core.actions.preferences import choose_everywhere, choose_here
from core.errors import Refused
from core.inbound import answers
from core.inbound.caller import Caller
from core.model import preferences
from core.model.views import Preferences
from core.parsing.durations import read_duration, say_duration
from core.parsing.zones import read_zone, say_now

# Escalation has a command of its own.
_NAMES = [name for name in Preferences.model_fields if not name.startswith("escalate_")]


def zone(caller: Caller, words: str) -> bool:
    if words:
        chosen = read_zone(words)
        if chosen is None:
            raise Refused(f"I know no time zone “{words}”. Try a large city, or Europe/Berlin.")
        answers.set_zone(caller, chosen)
    known = caller.person.zone
    now = say_now(caller.ctx.clock.now(), known) if known else ""
    caller.tell(
        f"Your time is {wording.escape(now)}." if known else "Set it: `/checkin tz Berlin`."
    )
    return True


def settings(caller: Caller, words: str) -> bool:
    first, _, rest = words.partition(" ")
    everywhere = first.casefold() == "all"
    name, _, value = (rest.strip() if everywhere else words).partition(" ")
    if name:
        field = name.casefold().replace("-", "_")
        change = {field: _value(field, value.strip())}
        if everywhere:
            choose_everywhere(caller.ctx, caller.tx, caller.actor, change)
        else:
            choose_here(caller.here, caller.actor, change)
    conversation = None if everywhere or caller.in_channel else caller.here.row
    chosen = preferences.in_force(caller.ctx, caller.tx, conversation)
    shown = (f"- `{name.replace('_', '-')}`: {_shown(getattr(chosen, name))}" for name in _NAMES)
    caller.tell("\n".join(shown))
    return True


def _value(field: str, words: str) -> object:
    if field not in _NAMES:
        names = ", ".join(_NAMES).replace("_", "-")
        raise Refused(f"There is no such setting. There are: {names}.")
    if words.casefold() == "default":
        return None
    if field.endswith("_time"):
        return 0 if words.casefold() == "off" else read_duration(words) or words
    return words


def _shown(value: bool | float | str) -> str:
    if isinstance(value, str):
        return wording.escape(value)
    if not value:
        return "off"
    return "on" if value is True else say_duration(value)
