"""The people on the four platforms: they send the work, and watch for its reports."""

import asyncio
import itertools
from collections import Counter
from dataclasses import dataclass, field

from tests.crashes.audit import Post, Request
from tests.crashes.work import (
    REQUESTS,
    Kind,
    Role,
    calls_a_second_person,
    kind_of,
    read_post,
    roles_of,
)
from tests.support.chat import ChatService, Person, Room

# A stand-in's threads share one channel and its rate limit, so the other rooms are direct chats.
MOST_THREADS = {"slack": 6, "telegram": 2, "discord": 16, "google_chat": 4}
MOST_OPEN_IN_A_ROOM = 3


@dataclass(eq=False)
class Seat:
    """A person, in the room where they ask."""

    chat: ChatService
    room: Room
    person: Person
    label: str
    teammate: Person | None  # in a thread
    unreported: Counter = field(default_factory=Counter)  # by name, the kills that each has met

    def has_room_for(self, kind):
        """Any message would end an escalation, so a team's work has its thread to itself."""
        if kind == Kind.TEAM:
            return self.teammate is not None and not self.unreported
        is_taken = any(kind_of(name) == Kind.TEAM for name in self.unreported)
        return len(self.unreported) < MOST_OPEN_IN_A_ROOM and not is_taken


class Crowd:
    def __init__(self, chats, dice):
        self.requests = []
        self.seats = []
        self._chats = chats
        self._dice = dice
        self._numbers = itertools.count(1)
        self._seat_of = {}  # by the work's name
        self._read = Counter()  # how many of each platform's posts have been looked at
        self._to_join = {}  # by the work's name, how many posts its platform had before it
        self._last_in_room = {}
        self._in_flight = set()  # a platform and the number of a post there

    async def gather(self, rooms_each):
        for chat in self._chats:
            threads = min(MOST_THREADS[chat.name], rooms_each * 2 // 3)
            for number in range(rooms_each):
                person = chat.person(f"Person{number}")
                kind = "thread" if number < threads else "direct chat"
                room = await (chat.thread() if number < threads else chat.direct(person))
                teammate = chat.person(f"Teammate{number}") if number < threads else None
                self.seats.append(
                    Seat(chat, room, person, f"{chat.name} {kind} {number}", teammate)
                )

    def name(self, kind):
        return f"{kind}{next(self._numbers):04}"

    def free_seat(self, platform=None, kind=None):
        self._read_posts()
        free = [
            seat
            for seat in self.seats
            if seat.has_room_for(kind) and platform in (None, seat.chat.name)
        ]
        return self._dice.choice(free) if free else None

    async def ask(self, seat, kind, name):
        seat.unreported[name] = 0
        self._seat_of[name] = seat
        if kind == Kind.TEAM:
            self._to_join[name] = len(seat.chat.posts)
        teammate = seat.teammate.id if seat.teammate else ""
        self.requests.append(Request(name, seat.chat.name, seat.label, seat.person.id, teammate))
        await seat.chat.say(seat.room, seat.person, REQUESTS[kind].format(name))

    async def join_in(self):
        """For ever: a teammate follows each wait of a team's, and has the agent look at it."""
        while True:
            await asyncio.sleep(0.05)
            for name, first in list(self._to_join.items()):
                seat = self._seat_of[name]
                # The acknowledgement may be an edit of a post that has been read already.
                posts = [read_post(post.text) for post in seat.chat.posts[first:]]
                if (name, Role.ACKNOWLEDGEMENT) not in posts:
                    continue
                del self._to_join[name]
                second = f" 0 times to Teammate{seat.label.split()[-1]}" * calls_a_second_person(
                    name
                )
                for words in (f"follow {name}", f"escalate 1s{second}", f"now {name}"):
                    await seat.chat.say(seat.room, seat.teammate, f"checkin {words}")

    def unreported(self):
        self._read_posts()
        return sum(len(seat.unreported) for seat in self.seats)

    def most_kills_met(self):
        """By any work that is still to be reported."""
        self._read_posts()
        return max(max(seat.unreported.values(), default=0) for seat in self.seats)

    def note_lost_reply(self, chat):
        """Of the post that `chat` is about to store."""
        self._in_flight.add((chat.name, len(chat.posts)))

    def note_kill(self):
        """A room's posts go out one at a time, so only its last can have been in flight."""
        self._read_posts()
        self._in_flight.update(self._last_in_room.values())
        self._last_in_room.clear()
        for seat in self.seats:
            seat.unreported.update(seat.unreported.keys())

    def posts(self):
        """What is left to read in the end."""
        labels = {seat.room: seat.label for seat in self.seats}
        return [
            Post(
                chat.name,
                labels.get(post.room),
                post.text,
                tuple(post.pinged),
                (chat.name, number) in self._in_flight,
            )
            for chat in self._chats
            for number, post in enumerate(chat.posts)
            if not post.deleted
        ]

    def _read_posts(self):
        for chat in self._chats:
            for number in range(self._read[chat.name], len(chat.posts)):
                post = chat.posts[number]
                self._last_in_room[post.room] = chat.name, number
                name, role = read_post(post.text)
                if name and role == roles_of(name)[-1]:
                    self._seat_of[name].unreported.pop(name, None)
            self._read[chat.name] = len(chat.posts)
