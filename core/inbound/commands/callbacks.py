"""The command that makes a callback or a heartbeat."""

from core import wording
from core.actions import callbacks
from core.errors import Refused
from core.inbound.caller import Caller
from core.parsing.expectations import read_expectation
from core.parsing.times import NeedsZone


def expect(caller: Caller, words: str) -> bool:
    try:
        asked = read_expectation(words, caller.ctx.clock.now(), caller.person.zone)
    except NeedsZone:
        raise Refused("That time needs your zone: /checkin tz CITY. Or say “within 3h”.") from None
    _, url = callbacks.expect(caller.here, caller.actor, asked)
    warning = f"\n\n⚠️ {why}" if (why := callbacks.url_warning(caller.ctx)) else ""
    caller.tell_privately(
        "Put this after the command. Whoever has the URL can report, and do nothing else.\n\n"
        f"{wording.fenced(f'curl -fsS --retry 5 --retry-connrefused {url}/$?')}{warning}"
    )
    return True
