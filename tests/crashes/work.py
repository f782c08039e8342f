"""What people ask for, and how the posts about it are told apart.

Each piece of work has a name, such as `job0017`, that is in its request and in all its posts.
"""

import re
from dataclasses import dataclass
from enum import StrEnum

RUNS = "runs"  # the file in which each job writes its name


class Kind(StrEnum):
    REMINDER = "reminder"
    CHECK_IN = "build"
    JOB = "job"
    WATCH = "export"
    CALLBACK = "deploy"
    HEARTBEAT = "backup"  # it goes down, recovers, and is cancelled
    SCHEDULED = "digest"
    TEAM = "incident"  # a teammate follows it, it fails, and nobody reacts


class Mishap(StrEnum):
    OUTAGE = "model outage"  # the model fails every turn that the work wakes
    CLOSURE = "closed place"  # its room takes no posts for a while


class Role(StrEnum):
    """What a post is to its work, in the order in which they must come."""

    ACKNOWLEDGEMENT = "acknowledgement"
    STATUS = "status"
    FOLLOWING = "following"
    LOOK = "look"
    FAILURE = "failure"  # the model could not do scheduled work
    BARE_RESULT = "bare result"  # posted without the agent
    APOLOGY = "apology"  # says why the result is bare
    REPORT = "report"
    ESCALATION = "escalation"
    RECOVERY = "recovery"
    CANCELLATION = "cancellation"
    COPY = "copy"  # of a report, in the direct chat, while its thread is closed


NAME = re.compile(rf"({'|'.join(Kind)})(\d{{4,}})")
REQUESTS = {
    Kind.REMINDER: "remind me in 2 seconds to read {}",
    Kind.CHECK_IN: "how is {} doing?",
    Kind.JOB: "could you start {} for me?",
    Kind.WATCH: "has {} been written yet?",
    Kind.CALLBACK: "how can {} report to you?",
    Kind.HEARTBEAT: "could you look after {}?",
    Kind.SCHEDULED: "could you write {} a little later?",
    Kind.TEAM: "please stay on {}",
}
HAS_A_RESULT = (Kind.JOB, Kind.WATCH, Kind.CALLBACK)
HAS_A_CAUSE = (Kind.WATCH, Kind.CALLBACK, Kind.HEARTBEAT)  # which the harness brings about

# These posts name no work of their own.
SETTING = "If nobody reacts to a failure"
CLOSED = "I cannot post in"
CARD = re.compile(r"(⏳ Waiting on|👁 Watching for|[📬💓] Expecting) ")
PAUSED = "paused while the model is failing"  # on a card

_ALARM = rf"❌(?= {Kind.HEARTBEAT}\d+ (?:failed|started))"
_WORDINGS = {
    Role.COPY: r"(?s)^(?=.*From “).*All went well with (\w+\d)",
    Role.ESCALATION: r"(?s)Nobody has reacted.*Trouble with (\w+\d)",
    Role.FOLLOWING: r"I will ping Teammate\d+ about (\w+\d)",
    Role.LOOK: r"Checking on (\w+\d) now",
    Role.FAILURE: r"I could not do the scheduled work: .*No capacity for (\w+\d)",
    Role.APOLOGY: r"I could not say more about it: .*No capacity for (\w+\d)",
    Role.RECOVERY: r"✅ (\w+\d) has recovered",
    Role.CANCELLATION: r"Stopped checking on (\w+\d)\.",
    Role.ACKNOWLEDGEMENT: r"(?:I will remind you: “read|I am on) (\w+\d)",
    Role.STATUS: r"(\w+\d) is not there yet",
    Role.REPORT: rf"(?:⏰ read|All went well with|Trouble with|{_ALARM}) (\w+\d)",
    Role.BARE_RESULT: rf"✅ .*?((?:{'|'.join(HAS_A_RESULT)})\d{{4,}})",
}


@dataclass(frozen=True)
class Request:
    name: str
    platform: str
    room: str
    person: str
    teammate: str = ""
    mishap: Mishap | None = None
    direct_chat: str | None = None  # where its person is told that its thread is closed

    @property
    def kind(self):
        return kind_of(self.name)

    @property
    def roles(self):
        """The posts that it must have. The last one ends it."""
        return [Role.ACKNOWLEDGEMENT, *self._later_roles()]

    @property
    def optional_roles(self):
        """A status is dropped if it has gone stale, and a report may come after the reopening."""
        return [Role.STATUS] * (self.kind == Kind.CHECK_IN) + [Role.COPY] * bool(self.direct_chat)

    def _later_roles(self):
        if self.kind == Kind.TEAM:
            return [Role.FOLLOWING, Role.LOOK, Role.REPORT, Role.ESCALATION]
        if self.kind == Kind.HEARTBEAT:
            return [Role.REPORT, Role.RECOVERY, Role.CANCELLATION]
        if self.mishap == Mishap.OUTAGE and self.kind in HAS_A_RESULT:
            return [Role.BARE_RESULT, Role.APOLOGY]
        if self.mishap == Mishap.OUTAGE and self.kind == Kind.SCHEDULED:
            return [Role.FAILURE, Role.REPORT]
        return [Role.REPORT]


def kind_of(name):
    return Kind(NAME.fullmatch(name)[1])


def number_of(name):
    return int(NAME.fullmatch(name)[2])


def calls_a_second_person(name):
    """Half of the escalations do, and the others ping the same people again."""
    return number_of(name) % 2 == 0


def read_post(text):
    """The name and the role of a post. Both are None for one that the work does not explain."""
    if "Working…" not in text:  # a progress message, which quotes the reply as it is written
        for role, wording in _WORDINGS.items():
            if found := re.search(wording, text):
                return found[1], role
    return None, None
