"""The record of a run, as people and the shell saw it, and what is wrong with it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from tests.crashes.work import (
    CARD,
    CLOSED,
    HAS_A_CAUSE,
    SETTING,
    Kind,
    Mishap,
    Request,
    Role,
    calls_a_second_person,
    read_post,
)

MAY_REPEAT = "telegram"  # it can neither deduplicate nor be asked


@dataclass(frozen=True)
class Post:
    platform: str
    room: str | None
    text: str
    pinged: tuple[str, ...] = ()
    in_flight: bool = False  # its reply was lost, or it was its room's last before a kill
    number: int = 0  # how many posts its platform had before it


@dataclass
class Record:
    requests: list[Request] = field(default_factory=list)  # in the order of sending
    posts: list[Post] = field(default_factory=list)  # each platform's in the order of arrival
    runs: list[str] = field(default_factory=list)  # a job's name for each time that it ran
    causes: dict = field(default_factory=dict)  # by name, how many posts its platform had by then
    paused: set = field(default_factory=set)  # the names whose card said that the model was failing
    kills: Counter = field(default_factory=Counter)  # by moment
    kills_by_node: Counter = field(default_factory=Counter)
    faults: Counter = field(default_factory=Counter)  # by kind
    troubles: list[str] = field(default_factory=list)  # what the harness itself saw go wrong


def audit(record):
    """A line for each broken promise."""
    requests = {request.name: request for request in record.requests}
    copies = _copies(record)
    return [
        *record.troubles,
        *_strays(record, requests, copies),
        *_losses(requests, copies),
        *_repeats(copies),
        *_disorder(record, copies),
        *_runs(record),
        *_early_reports(record, copies),
        *_missing_pauses(record),
        *_closure_notices(record),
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


def _strays(record, requests, copies):
    direct_chats = {request.direct_chat for request in record.requests} - {None}
    for post in record.posts:
        name, role = read_post(post.text)
        if CLOSED in post.text and post.room in direct_chats:
            continue  # `_closure_notices` judges it
        request = requests.get(name)
        if request is None or role not in request.roles + request.optional_roles:
            # A progress message that was in flight is a copy that nobody knows to delete.
            is_progress = name is None and _excused(post) and _is_temporary(post)
            if post.pinged or not (is_progress or SETTING in post.text):
                yield f"unexpected: {post.text[:300]!r} in {post.room}"
            continue
        room = request.direct_chat if role == Role.COPY else request.room
        if post.room != room:
            yield f"misplaced: the {role} of {name} is in {post.room}, not {room}"
        if sorted(post.pinged) != sorted(_to_be_pinged(request, role, (name, Role.COPY) in copies)):
            yield f"wrong pings: the {role} of {name} pinged {list(post.pinged)}"


def _is_temporary(post):
    """A progress message, a card on its own, or what stands in for one that is being withdrawn."""
    return post.text == "…" or "Working…" in post.text or bool(CARD.match(post.text))


def _to_be_pinged(request, role, was_copied):
    if role == Role.ESCALATION and calls_a_second_person(request.name):
        return [request.teammate]
    if role in (Role.REPORT, Role.ESCALATION) and request.kind == Kind.TEAM:
        return [request.person, request.teammate]
    if role == Role.REPORT:  # scheduled work that goes well is no reason to look
        return [] if was_copied or request.kind == Kind.SCHEDULED else [request.person]
    return [request.person] if role in (Role.BARE_RESULT, Role.FAILURE, Role.COPY) else []


def _losses(requests, copies):
    for name, request in requests.items():
        for role in request.roles:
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
        name, reminder = request.name, request.kind == Kind.REMINDER
        runs[name] = [(name, role) for role in Role if role != Role.COPY]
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
        if request.kind == Kind.JOB and ran[request.name] != 1:
            yield f"not run once: {request.name} ran {ran[request.name]} times"


def _early_reports(record, copies):
    for request in record.requests:
        for role in (Role.REPORT, Role.BARE_RESULT) if request.kind in HAS_A_CAUSE else ():
            caused_at = record.causes.get(request.name, float("inf"))
            if any(post.number < caused_at for _, post in copies.get((request.name, role), ())):
                yield f"early: the {role} of {request.name} came before its cause"


def _missing_pauses(record):
    for request in record.requests:
        is_struck = request.mishap == Mishap.OUTAGE and request.kind == Kind.CHECK_IN
        if is_struck and request.name not in record.paused:
            yield f"not paused: the card of {request.name} never said that the model was failing"


def _closure_notices(record):
    """Whenever a thread closes, its person is told once in their direct chat, and pinged."""
    closures = Counter((r.direct_chat, r.person) for r in record.requests if r.direct_chat)
    for (room, person), closed in closures.items():
        posts = [post for post in record.posts if post.room == room]
        told = 0
        for post, after in pairwise([*posts, Post("", room, "")]):
            if CLOSED not in post.text or (_excused(post) and after.text == post.text):
                continue
            told += 1
            # The copy of a report may come with it, and then that pings in its place.
            has_copy = read_post(after.text)[1] == Role.COPY
            if post.pinged != (person,) and (post.pinged or not has_copy):
                yield f"wrong pings: the notice in {room} pinged {list(post.pinged)}"
        if told != closed:
            yield f"not told once: {told} notices of {closed} closures in {room}"
