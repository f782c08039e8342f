"""The people on the four platforms: they send the work, and watch for its reports."""

import asyncio
import itertools
from collections import Counter
from dataclasses import dataclass, field

from tests.crashes.audit import Post
from tests.crashes.work import REQUESTS, Kind, Request, read_post
from tests.support.chat import ChatService, Person, Room

# A stand-in's threads share one channel and its rate limit, so the other rooms are direct chats.
MOST_THREADS = {"slack": 6, "telegram": 2, "discord": 16, "google_chat": 4}
MOST_OPEN_IN_A_ROOM = 3
CLOSES_NO_THREAD = "google_chat"  # it can only close a whole space


@dataclass(eq=False)
class Seat:
    """A person, in the room where they ask."""

    chat: ChatService
    room: Room
    person: Person
    label: str
    teammate: Person | None  # in a thread
    direct_chat: Room | None = None  # beside a thread that closes
    unreported: Counter = field(default_factory=Counter)  # by name, the kills that each has met
    is_reserved: bool = False  # for the one piece of work that is open in it
    escalates: bool = False  # a teammate has set that, so any other trouble would ping again

    def has_room_for(self, kind, mishap):
        if self.escalates and (kind == Kind.HEARTBEAT or mishap):
            return False
        if needs_its_own_room(kind, mishap):
            return not self.unreported and (self.teammate is not None or kind != Kind.TEAM)
        return len(self.unreported) < (1 if self.is_reserved else MOST_OPEN_IN_A_ROOM)


def needs_its_own_room(kind, mishap):
    """Any message there would end an escalation, or a pause."""
    return kind == Kind.TEAM or mishap is not None


class Work:
    """A request, and what its person sees of it. A post may be an edit of an earlier one."""

    def __init__(self, request, seat):
        self.request, self.seat = request, seat
        self._first_post = len(seat.chat.posts)

    async def send(self):
        await self.say(REQUESTS[self.request.kind].format(self.request.name))

    async def say(self, text, person=None):
        await self.seat.chat.say(self.seat.room, person or self.seat.person, text)

    def find(self, role):
        wanted = self.request.name, role
        return next((p for p in self._posts(self.seat.room) if read_post(p.text) == wanted), None)

    async def post(self, role):
        return await self.until(lambda: self.find(role))

    async def words(self, words, room=None):
        await self.until(lambda: any(words in p.text for p in self._posts(room or self.seat.room)))

    async def until(self, holds):
        """It has no time limit, since the harness gives up on work that is never reported."""
        while True:
            if value := holds():
                return value
            await asyncio.sleep(0.05)

    def _posts(self, room):
        return [post for post in self.seat.chat.posts[self._first_post :] if post.room is room]


class Crowd:
    def __init__(self, chats, dice):
        self.requests = []
        self.seats = []
        self.closing_seats = []  # they get no other work than that which meets a closure
        self._chats = chats
        self._dice = dice
        self._numbers = itertools.count(1)
        self._work = {}  # by name
        self._labels = {}  # by room
        self._read = Counter()  # how many of each platform's posts have been looked at
        self._last_in_room = {}
        self._in_flight = set()  # a platform and the number of a post there

    @property
    def all_seats(self):
        return [*self.seats, *self.closing_seats]

    async def gather(self, rooms_each, *, some_close):
        for chat in self._chats:
            threads = min(MOST_THREADS[chat.name], rooms_each * 2 // 3)
            self.seats += [await self._seat(chat, n, n < threads) for n in range(rooms_each)]
            if some_close:
                self.closing_seats.append(await self._seat(chat, rooms_each, in_thread=False))
            if some_close and chat.name != CLOSES_NO_THREAD:
                seat = await self._seat(chat, rooms_each + 1, in_thread=True)
                seat.direct_chat = await chat.direct(seat.person)
                self._labels[seat.direct_chat] = f"the direct chat beside {seat.label}"
                self.closing_seats.append(seat)

    async def _seat(self, chat, number, in_thread):
        person = chat.person(f"Person{number}")
        room = await (chat.thread() if in_thread else chat.direct(person))
        teammate = chat.person(f"Teammate{number}") if in_thread else None
        self._labels[room] = f"{chat.name} {'thread' if in_thread else 'direct chat'} {number}"
        return Seat(chat, room, person, self._labels[room], teammate)

    def free_seat(self, kind, mishap=None, platform=None):
        self._read_posts()
        free = [
            seat
            for seat in self.seats
            if seat.has_room_for(kind, mishap) and platform in (None, seat.chat.name)
        ]
        return self._dice.choice(free) if free else None

    def new_work(self, seat, kind, mishap=None):
        """The caller sends it."""
        name = f"{kind}{next(self._numbers):04}"
        seat.unreported[name], seat.is_reserved = 0, needs_its_own_room(kind, mishap)
        seat.escalates |= kind == Kind.TEAM
        teammate = seat.teammate.id if seat.teammate else ""
        direct_chat = self._labels.get(seat.direct_chat) if mishap else None
        self.requests.append(
            Request(name, seat.chat.name, seat.label, seat.person.id, teammate, mishap, direct_chat)
        )
        self._work[name] = Work(self.requests[-1], seat)
        return self._work[name]

    def unreported(self):
        self._read_posts()
        return sum(len(seat.unreported) for seat in self.all_seats)

    def most_kills_met(self):
        """By any work that is still to be reported."""
        self._read_posts()
        return max(max(seat.unreported.values(), default=0) for seat in self.all_seats)

    def note_lost_reply(self, chat):
        """Of the post that `chat` is about to store."""
        self._in_flight.add((chat.name, len(chat.posts)))

    def note_sender_died(self, platforms):
        """A room's posts go out one at a time, so only its last can have been in flight."""
        self._read_posts()
        self._in_flight.update(last for last in self._last_in_room.values() if last[0] in platforms)

    def note_kill(self):
        for seat in self.all_seats:
            seat.unreported.update(seat.unreported.keys())

    def posts(self):
        """What is left to read in the end."""
        return [
            Post(
                chat.name,
                self._labels.get(post.room),
                post.text,
                tuple(post.pinged),
                (chat.name, number) in self._in_flight,
                number,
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
                if (work := self._work.get(name)) and role == work.request.roles[-1]:
                    work.seat.unreported.pop(name, None)
            self._read[chat.name] = len(chat.posts)
