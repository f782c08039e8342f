"""Commands about when people are pinged: quiet hours and escalation."""

from core.actions import ping_settings
from core.actions.preferences import choose_everywhere, choose_here, escalation_choices
from core.errors import Refused
from core.inbound import requests
from core.inbound.caller import Caller
from core.model import preferences
from core.parsing.ping_settings import read_escalation


def quiet(caller: Caller, words: str) -> bool:
    if words.casefold() in ("", "hours"):
        caller.tell_privately(ping_settings.describe_quiet_hours(caller.person))
    else:
        requests.set_quiet_hours(caller, words)
    return True


def escalate(caller: Caller, words: str) -> bool:
    first, _, rest = words.partition(" ")
    everywhere = first.casefold() == "all"
    words = rest.strip() if everywhere else words
    if caller.in_channel and not (everywhere or caller.enter_likeliest()):
        raise Refused("Say that in a thread, or set it for all with “/checkin escalate all …”.")
    if words:
        asked = None if words.casefold() == "default" else read_escalation(words)
        changes = escalation_choices(caller.ctx, caller.tx, caller.actor, asked, caller.mentioned)
        if everywhere:
            choose_everywhere(caller.ctx, caller.tx, caller.actor, changes)
        else:
            choose_here(caller.here, caller.actor, changes)
    chosen = preferences.in_force(caller.ctx, caller.tx, None if everywhere else caller.here.row)
    caller.tell(ping_settings.describe_escalation(caller.tx, chosen))
    return True
