"""The command that lists what may run unasked, and takes it back."""

from core import wording
from core.actions import allowances
from core.errors import NotFound
from core.inbound.caller import Caller
from core.inbound.stops import MOST_CHOICES
from core.model import agents, people
from storage.tables import Wait

_TAKE_BACK = ("clear", "revoke", "remove", "cancel", "stop", "none", "off", "reset")


def allowed(caller: Caller, words: str) -> bool:
    verb, _, what = words.partition(" ")
    if verb.casefold() in _TAKE_BACK:
        _take_back(caller, what.strip(" `"))
    elif not words:
        _show(caller)
    return not words or verb.casefold() in _TAKE_BACK


def _show(caller: Caller) -> None:
    lines, buttons = {}, {}
    for here in caller.conversations:
        for row in here.tx.allowances.standing_in(here.id):
            wait, by = here.find(Wait, row.wait_id), people.name_of(here.tx, row.granted_by)
            lasts = f"the wait on {wait.waiting_on}" if wait else "the reply in progress"
            note = wording.escape(wording.shorten(f"allowed by {by}, for {lasts}", 200))
            lines[row.request] = f"- {allowances.named(row, 300)}: {note}"
            buttons[row.request] = allowances.take_back_button(row)
    names = caller.ctx.agents if caller.in_channel else agents.present(caller.here)
    patterns = [
        f"- {wording.code(pattern, 300)}: allowed for {wording.escape(name)} by `agents.toml`"
        for name in names
        for pattern in caller.ctx.agents[name].allow
    ]
    patterns += [
        f"- {wording.code(pattern, 300)} of the MCP server {wording.escape(server.name)}: "
        f"allowed for {wording.escape(name)} by `agents.toml`"
        for name in names
        for server in caller.ctx.agents[name].mcp_servers
        for pattern in server.allow
    ]
    patterns += [
        f"- {wording.command(pattern, remote.name, 300)}: allowed by `agents.toml`"
        for remote in caller.ctx.remotes.values()
        for pattern in remote.allow
    ]
    listing = "\n".join([*lines.values(), *patterns]) or "No command is allowed in advance."
    caller.tell(listing, list(buttons.values())[:MOST_CHOICES])


def _take_back(caller: Caller, what: str) -> None:
    found = False
    for here in caller.conversations:
        standing = here.tx.allowances.standing_in(here.id)
        if named := [row for row in standing if what == "all" or what in allowances.shown(row)]:
            caller.relay(allowances.take_back(here, caller.actor, named))
            found = True
    if not found:
        raise NotFound("Nothing like that has been allowed here. Patterns are in agents.toml.")
