"""A person who has said, commanded or pressed something, and how to answer them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from core import conversations
from core.model import agents
from core.model.context import Context
from core.model.conversation import Room
from core.ports.bridge import Button
from core.schedules import timetable
from core.turns import queue
from core.turns.queue import Mandate
from core.waits import check_ins, limits
from storage.tables import Person
from storage.transaction import Transaction


@dataclass(slots=True)
class Caller:
    """In a conversation, or in a channel where a command has no thread to belong to."""

    ctx: Context
    tx: Transaction
    person: Person
    operator: bool
    rooms: Sequence[Room]  # what a command acts on
    open_thread: Callable[[], Room] | None = None  # set for a channel
    message_number: int | None = None
    private: list[str] = field(default_factory=list)

    @classmethod
    def inside(cls, room: Room, person: Person) -> "Caller":
        caller = cls(room.ctx, room.tx, person, room.is_operator(person.id), [room])
        caller.show_presence(room)
        return caller

    @property
    def in_channel(self) -> bool:
        return self.open_thread is not None

    @property
    def room(self) -> Room:
        """The conversation. In a channel, asking for it opens a thread."""
        if self.open_thread:
            self.rooms, self.open_thread = [self.open_thread()], None
            self.show_presence(self.rooms[0])
            self.message_number = self.rooms[0].conversation.last_message
        return self.rooms[0]

    def enter_likeliest_room(self) -> bool:
        """From a channel, go into the thread where the caller's turn runs, or their only one."""
        turns = [(room, queue.running(self.tx, room.id)) for room in self.rooms]
        busy = [room for room, turn in turns if turn and turn.requester_id == self.person.id]
        if len(likely := busy or self.rooms) == 1:
            self.rooms, self.open_thread = likely, None
            self.show_presence(likely[0])
        return not self.in_channel

    def may_touch(self, requester_id: str) -> bool:
        """In a thread, anything there. From a channel, only what the caller asked for."""
        return not self.in_channel or requester_id == self.person.id

    def mandate(self, agent_id: str | None = None) -> Mandate:
        return Mandate(agent_id or agents.lead(self.room), self.person.id, self.operator)

    def tell(self, text: str, buttons: Sequence[Button] = ()) -> None:
        if self.in_channel:
            self.private.append(text)
        else:
            self.room.post("notice", text, buttons=buttons)

    def confirm(self, room: Room, text: str, buttons: Sequence[Button] = ()) -> None:
        """Say what changed in the thread that it changed in, and to a caller who is elsewhere."""
        room.post("notice", text, buttons=buttons)
        if self.in_channel:
            self.private.append(text)
            self.show_presence(room)

    def show_presence(self, room: Room) -> None:
        """Whatever a person does resets the limits, and frees what they were holding."""
        conversations.revive(room)
        room.join(self.person.id)
        limits.reset(room)
        check_ins.release(room)
        timetable.release(room)
