"""Every `/checkin` command, and its line of help."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from core.inbound.caller import Caller
from core.inbound.commands import (
    agents,
    allowances,
    callbacks,
    costs,
    following,
    jobs,
    pings,
    preferences,
    turns,
    waits,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Command:
    usage: str
    does: str
    handle: Callable[[Caller, str], bool]
    needs_thread: bool = False

    @property
    def takes_words(self) -> bool:
        return " " in self.usage


def run(caller: Caller, text: str) -> bool:
    """Run the command. False if the text is none, such as "list the open pull requests"."""
    word, *rest = text.split(maxsplit=1) or ["help"]
    command = COMMANDS.get(word.casefold().rstrip(".!?:"))
    if command is None or (rest and not command.takes_words):
        return False
    if command.needs_thread and caller.in_channel and not caller.enter_likeliest():
        caller.tell(f"That is about one thread. Mention me there, with `checkin {command.usage}`.")
        return True
    handled = True  # a refusal is logged too
    try:
        handled = command.handle(caller, rest[0].strip() if rest else "")
    finally:
        if handled:
            _log(caller, command)
    return handled


def _log(caller: Caller, command: Command) -> None:
    """Log the command without its words, which may be private."""
    where = "a channel" if caller.in_channel else caller.here.id
    facts = command.usage.split()[0], caller.person.name, caller.person.id, where
    caller.tx.after_commit(lambda: log.info("Command: %s by %r (%s) in %s", *facts))


def _help(caller: Caller, _: str) -> bool:
    lines = [f"- `/checkin {command.usage}`: {command.does}" for command in COMMANDS.values()]
    stop = "“stop checking”" if caller.in_channel else caller.here.hint("stop checking")
    caller.tell(
        "\n".join(lines) + "\n\nAnything else is a request. In a thread, a mention and "
        f"`checkin …` does the same, and {stop} needs no command."
    )
    return True


COMMANDS = {
    command.usage.split()[0]: command
    for command in (
        Command("list", "what is waited on and scheduled", waits.show),
        Command("stop [what]", "stop checking", waits.stop),
        Command("now [what]", "check now", waits.check_now),
        Command("snooze [20m] [what]", "look later", waits.snooze),
        Command("cancel [what]", "cancel a reminder or a check-in", waits.cancel),
        Command("follow [what]", "be pinged about it too", following.command("follow")),
        Command("unfollow [what]", "no longer be pinged about it", following.command("unfollow")),
        Command("take [what]", "make a wait yours", following.command("take")),
        Command("watch <url> [until …] [every 30s]", "say when something happens", waits.watch),
        Command("expect <what> [every 24h]", "get a URL for it to report to", callbacks.expect),
        Command("run [on host] <command>", "run a job (operators)", jobs.run),
        Command("jobs", "the latest jobs", jobs.show),
        Command("kill [job]", "stop a job", jobs.kill),
        Command("allowed [clear [what]]", "what may run unasked", allowances.allowed),
        Command("status", "what the agent is doing", turns.status),
        Command("steer <words>", "say something into the reply", turns.steer, needs_thread=True),
        Command(
            "queue [edit N <words> | cancel N]", "waiting messages", turns.queued, needs_thread=True
        ),
        Command("retry", "try a failed turn again", turns.retry, needs_thread=True),
        Command("new", "start afresh, and keep the waits", turns.new, needs_thread=True),
        Command("usage [me | all | name]", "tokens and money used", costs.show_usage),
        Command("budget [service | each | name] [$5]", "the daily budgets", costs.budget),
        Command("audit [all]", "who did what", costs.show_audit),
        Command("agent [[add | remove | mute | unmute] name]", "who is here", agents.agent),
        Command("model [name | default]", "the lead's model", agents.model),
        Command("tz [city]", "your time zone", preferences.zone),
        Command("quiet [22:00-7:00 [all] | off]", "your quiet hours", pings.quiet),
        Command("escalate [all] [after 10m [to @name] | off]", "if nobody reacts", pings.escalate),
        Command("settings [all] [name value]", "steering and long turns", preferences.settings),
        Command("help", "this list", _help),
    )
}
