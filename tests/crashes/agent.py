"""The scripted agent. Like a real one, it knows only what its prompt says."""

import re

from tests.crashes.work import NAME, RUNS, Kind, kind_of, number_of
from tests.support.model import Reply, call

CALLBACK_URL = re.compile(r"http://[\d.:]+/ping/[\w-]{36}")
_WAKE_UP = re.compile(r"\[(Check-in due|Job ended|Watch ended|Callback ended|Scheduled work)")


def read_prompt(prompt):
    """The name of the work that a turn is about, and what woke it, if no person did."""
    occasion = _occasion(prompt)
    woken = _WAKE_UP.search(occasion)
    # What was posted since its last turn comes first, and names other work.
    return [*NAME.finditer(occasion)][-1][0], woken and woken[1]


def answer(prompt):
    occasion, (name, woken_by) = _occasion(prompt), read_prompt(prompt)
    kind, number = kind_of(name), number_of(name)
    if woken_by and kind == Kind.TEAM:
        return f"Trouble with {name}.\n\nState: failed"
    if woken_by and "time: a first look" not in occasion:
        well = all(words in occasion for words in _signs_of_success(name))
        return f"All went well with {name}.\n\nState: done" if well else f"Trouble: {occasion}"
    # Half of the agents overlook the note that a crashed turn's tools have already run.
    first_step = _begin(name, looked=bool(woken_by))
    heeded = f"- {first_step.calls[-1][0]}(" in occasion and number % 2
    if not (prompt.results or heeded):
        return first_step
    if woken_by:
        return f"{name} is not there yet.\n\nState: waiting"
    if kind in (Kind.CALLBACK, Kind.HEARTBEAT):
        result = str(prompt.results or occasion.partition("- create_callback(")[2])
        url = CALLBACK_URL.search(result)[0]
        return f"I am on {name}. It can report to `{url}`.\n\nState: waiting"
    return f"I am on {name}." + "\n\nState: waiting" * (kind != Kind.SCHEDULED)


def _occasion(prompt):
    said = next(text for role, text in reversed(prompt.messages) if role == "user")
    return said.rpartition("</context>")[2]


def _signs_of_success(name):
    return {
        Kind.JOB: ["[Job ended]", "exit 0", f"\n{name}\n"],
        Kind.WATCH: ["[Watch ended]", f"{name} is complete"],
        Kind.CALLBACK: ["[Callback ended]", "exit 0", f"{name} is complete"],
        Kind.SCHEDULED: ["[Scheduled work"],
        Kind.CHECK_IN: ["[Check-in due]"],
    }[kind_of(name)]


def _begin(name, looked):
    number = number_of(name)
    match kind_of(name):
        case Kind.TEAM:
            return _look(name, 3600)
        case Kind.JOB:
            command = f"echo {name} | tee -a {RUNS}; sleep {number % 3}"
            return Reply(calls=[("start_job", {"command": command}), *_look("it", 3600).calls])
        case Kind.WATCH:
            until = "contains complete"
            return call("watch", kind="file", target=f"{name}.log", until=until, every_seconds=1)
        case Kind.CALLBACK:
            return call("create_callback", waiting_on=name)
        case Kind.HEARTBEAT:
            return call("create_callback", waiting_on=name, every_seconds=3600, grace_seconds=1)
        case Kind.SCHEDULED:
            return call("create_schedule", kind="work", text=f"Write {name}", when="in 2 seconds")
    return _look(name, 1, "a first look" if number % 3 == 0 and not looked else "the end")


def _look(name, delay, reason="in case it hangs"):
    return call("schedule_check_in", delay_seconds=delay, waiting_on=name, reason=reason)
