"""The record of a run, as people and the shell saw it, and what is wrong with it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from tests.crashes.work import (
    SETTING,
    Kind,
    Role,
    calls_a_second_person,
    kind_of,
    read_post,
    roles_of,
)

MAY_REPEAT = "telegram"  # it can neither deduplicate nor be asked


@dataclass(frozen=True)
class Request:
    name: str
    platform: str
    room: str
    person: str
    teammate: str = ""


@dataclass(frozen=True)
class Post:
    platform: str
    room: str | None
    text: str
    pinged: tuple[str, ...] = ()
    in_flight: bool = False  # its reply was lost, or it was its room's last before a kill


@dataclass
class Record:
    requests: list[Request] = field(default_factory=list)  # in the order of sending
    posts: list[Post] = field(default_factory=list)  # each platform's in the order of arrival
    runs: list[str] = field(default_factory=list)  # a job's name for each time that it ran
    kills: Counter = field(default_factory=Counter)  # by moment
    faults: Counter = field(default_factory=Counter)  # by kind
    troubles: list[str] = field(default_factory=list)  # what the harness itself saw go wrong


def audit(record):
    """A line for each broken promise."""
    requests = {request.name: request for request in record.requests}
    copies = _copies(record)
    return [
        *record.troubles,
        *_strays(record, requests),
        *_losses(requests, copies),
        *_repeats(copies),
        *_disorder(record, copies),
        *_runs(record),
    ]


def repeats(record):
    """How many posts came again, by platform."""
    every = _copies(record).values()
    return Counter(post.platform for copies in every for _, post in copies[1:])


def _copies(record):
    """For each name and role, its posts and their places in the record."""
    copies = defaultdict(list)
    for place, post in enumerate(record.posts):
        name, role = read_post(post.text)
        if name:
            copies[name, role].append((place, post))
    return dict(copies)


def _excused(post):
    return post.platform == MAY_REPEAT and post.in_flight


def _strays(record, requests):
    for post in record.posts:
        name, role = read_post(post.text)
        if name not in requests:
            # A progress message that was in flight is a copy that nobody knows to delete.
            if post.pinged or not (_excused(post) or SETTING in post.text):
                yield f"unexpected: {post.text[:300]!r} in {post.room}"
            continue
        request = requests[name]
        if post.room != request.room:
            yield f"misplaced: the {role} of {name} is in {post.room}, not {request.room}"
        if sorted(post.pinged) != sorted(_to_be_pinged(request, role)):
            yield f"wrong pings: the {role} of {name} pinged {list(post.pinged)}"


def _to_be_pinged(request, role):
    if role not in (Role.REPORT, Role.ESCALATION):
        return []
    if role == Role.ESCALATION and calls_a_second_person(request.name):
        return [request.teammate]
    is_followed = kind_of(request.name) == Kind.TEAM
    return [request.person, request.teammate] if is_followed else [request.person]


def _losses(requests, copies):
    for name, request in requests.items():
        for role in roles_of(name):
            if (name, role) not in copies:
                yield f"lost: no {role} of {name} in {request.room}"


def _repeats(copies):
    for (name, role), posts in copies.items():
        for _, post in posts[:-1]:
            if not _excused(post):
                yield f"repeated: the {role} of {name} in {post.room}"


def _disorder(record, copies):
    """Each run of posts that has to arrive in order, with every copy of one before the next."""
    runs = defaultdict(list)
    for request in record.requests:
        name, reminder = request.name, kind_of(request.name) == Kind.REMINDER
        runs[name] = [(name, role) for role in Role]
        # A reminder needs no turn, so it is confirmed ahead of those that wait for the agent.
        runs[request.room, reminder].append((name, Role.ACKNOWLEDGEMENT))
        if reminder:  # all have the same delay
            runs[request.room].append((name, Role.REPORT))
    for run in runs.values():
        arrived = [key for key in run if key in copies]
        for one, other in pairwise(arrived):
            if copies[one][-1][0] > copies[other][0][0]:
                yield f"out of order: the {other[1]} of {other[0]} before the {one[1]} of {one[0]}"


def _runs(record):
    ran = Counter(record.runs)
    for request in record.requests:
        if kind_of(request.name) == Kind.JOB and ran[request.name] != 1:
            yield f"not run once: {request.name} ran {ran[request.name]} times"
