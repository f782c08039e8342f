"""The people on the four platforms: they send the work, and watch for its reports."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

from tests.crashes.audit import Post, Request
from tests.crashes.work import REQUESTS, Role, read_post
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
    unreported: Counter = field(default_factory=Counter)  # by name, the kills that each has met


class Crowd:
    def __init__(self, chats, dice):
        self.requests = []
        self.seats = []
        self._chats = chats
        self._dice = dice
        self._numbers = itertools.count(1)
        self._seat_of = {}  # by the work's name
        self._read = Counter()  # how many of each platform's posts have been looked at
        self._last_in_room = {}
        self._in_flight = set()  # a platform and the number of a post there

    async def gather(self, rooms_each):
        for chat in self._chats:
            threads = min(MOST_THREADS[chat.name], rooms_each * 2 // 3)
            for number in range(rooms_each):
                person = chat.person(f"Person{number}")
                kind = "thread" if number < threads else "direct chat"
                room = await (chat.thread() if number < threads else chat.direct(person))
                self.seats.append(Seat(chat, room, person, f"{chat.name} {kind} {number}"))

    def name(self, kind):
        return f"{kind}{next(self._numbers):04}"

    def free_seat(self, platform=None):
        self._read_posts()
        free = [
            seat
            for seat in self.seats
            if len(seat.unreported) < MOST_OPEN_IN_A_ROOM and platform in (None, seat.chat.name)
        ]
        return self._dice.choice(free) if free else None

    async def ask(self, seat, kind, name):
        seat.unreported[name] = 0
        self._seat_of[name] = seat
        self.requests.append(Request(name, seat.chat.name, seat.label, seat.person.id))
        await seat.chat.say(seat.room, seat.person, REQUESTS[kind].format(name))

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
                if role == Role.REPORT:
                    self._seat_of[name].unreported.pop(name, None)
            self._read[chat.name] = len(chat.posts)
