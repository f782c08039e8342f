"""What people ask for, what the scripted agent does about it, and how its posts are told apart.

Each piece of work has a name, such as `job0017`, that is in its request and in all its posts.
"""

import re
from enum import StrEnum

from tests.support.model import Reply, call

RUNS = "runs"  # the file in which each job writes its name
NAME = re.compile(r"(reminder|build|job|outage)(\d{4,})")


class Kind(StrEnum):
    REMINDER = "reminder"
    CHECK_IN = "build"
    JOB = "job"
    TEAM = "outage"  # a teammate follows it, it fails, and nobody reacts


class Role(StrEnum):
    ACKNOWLEDGEMENT = "acknowledgement"
    STATUS = "status"
    FOLLOWING = "following"
    LOOK = "look"
    REPORT = "report"
    ESCALATION = "escalation"


REQUESTS = {
    Kind.REMINDER: "remind me in 2 seconds to read {}",
    Kind.CHECK_IN: "how is {} doing?",
    Kind.JOB: "could you start {} for me?",
    Kind.TEAM: "please stay on {}",
}
SETTING = "If nobody reacts to a failure"  # confirms the setting, and names no work
_WORDINGS = {
    Role.ESCALATION: re.compile(r"Nobody has reacted.*Trouble with (\w+\d)", re.DOTALL),
    Role.FOLLOWING: re.compile(r"I will ping Teammate\d+ about (\w+\d)"),
    Role.LOOK: re.compile(r"Checking on (\w+\d) now"),
    Role.ACKNOWLEDGEMENT: re.compile(r"(?:I will remind you: “read|I am on) (\w+\d)"),
    Role.STATUS: re.compile(r"(\w+\d) is not there yet"),
    Role.REPORT: re.compile(r"(?:⏰ read|All went well with|Trouble with) (\w+\d)"),
}


def kind_of(name):
    return Kind(NAME.fullmatch(name)[1])


def roles_of(name):
    """The posts that this work must have. The last one ends it."""
    if kind_of(name) == Kind.TEAM:
        return [role for role in Role if role != Role.STATUS]
    return [Role.ACKNOWLEDGEMENT, Role.REPORT]


def calls_a_second_person(name):
    """Half of the escalations do, and the others ping the same people again."""
    return int(NAME.fullmatch(name)[2]) % 2 == 0


def read_post(text):
    """The name and the role of a post. Both are None for one that the work does not explain."""
    if "Working…" not in text:  # a progress message, which quotes the reply as it is written
        for role, wording in _WORDINGS.items():
            if found := wording.search(text):
                return found[1], role
    return None, None


def answer(prompt):
    """The agent. Like a real one, it knows only what its prompt says."""
    said = next(text for role, text in reversed(prompt.messages) if role == "user")
    occasion = said.rpartition("</context>")[2]
    # What was posted since its last turn comes first, and names other work.
    name, kind, number = [*NAME.finditer(occasion)][-1].group(0, 1, 2)
    if "[Job ended]" in occasion:
        well = "exit 0" in occasion and f"\n{name}\n" in occasion
        return f"All went well with {name}.\n\nState: done" if well else f"Trouble: {occasion}"
    waking = "[Check-in due]" in occasion
    if waking and kind == Kind.TEAM:
        return f"Trouble with {name}.\n\nState: failed"
    if waking and (kind == Kind.JOB or "time: a first look" not in occasion):
        return f"All went well with {name}.\n\nState: done"
    # Half of the agents overlook the note that a crashed turn's tools have already run.
    heeded = "- schedule_check_in(" in occasion and int(number) % 2
    if prompt.results or heeded:
        return f"{f'{name} is not there yet' if waking else f'I am on {name}'}.\n\nState: waiting"
    if kind == Kind.TEAM:
        return _look(name, 3600)
    if kind == Kind.JOB:
        command = f"echo {name} | tee -a {RUNS}; sleep {int(number) % 3}"
        return Reply(calls=[("start_job", {"command": command}), *_look("it", 3600).calls])
    return _look(name, 1, "a first look" if int(number) % 3 == 0 and not waking else "the end")


def _look(name, delay, reason="in case it hangs"):
    return call("schedule_check_in", delay_seconds=delay, waiting_on=name, reason=reason)
