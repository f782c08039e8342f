"""A turn that this node is running, and the fence on everything that it writes."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from core.model import asks
from core.model.context import Context
from core.model.conversation import Room, in_room
from storage.tables import Ask, Turn

T = TypeVar("T")


class TurnOver(Exception):
    """The turn was stopped, or another node has taken it over."""


@dataclass(slots=True)
class LiveTurn:
    ctx: Context
    turn: Turn  # as it was when claimed
    repeating: bool = False  # an earlier try was cut off, by a crash or an error
    text: str = ""  # all that the agent has written so far
    tools: list[str] = field(default_factory=list)
    active_at: float = 0.0  # on the steady clock
    waiting_for_people: int = 0
    nudge_taken: bool = False  # an automatic check-in has reached the agent, which owes a reply
    restarts: int = 0  # how often the long-turn timers were told to start again
    answers: int = 0  # how many automatic check-ins it has answered
    stirred: asyncio.Event = field(default_factory=asyncio.Event)

    async def write(self, work: Callable[[Room, Turn], T]) -> T:
        def fenced(room: Room) -> T:
            turn = room.tx.get(Turn, self.turn.id)
            if turn is None or not self.holds(turn):
                raise TurnOver
            return work(room, turn)

        return await in_room(self.ctx, self.turn.conversation_id, fenced)

    def holds(self, turn: Turn) -> bool:
        return turn.status == "running" and turn.claims == self.turn.claims

    async def until_taken_away(self) -> None:
        """Raise `TurnOver` as soon as the turn is no longer ours."""
        with self.ctx.db.signals.watching("turn", str(self.turn.id)) as changed:
            while True:
                changed.clear()
                turn = await self.ctx.db.read(lambda tx: tx.get(Turn, self.turn.id))
                if turn is None or not self.holds(turn):
                    raise TurnOver
                await changed.wait()

    async def outcome(self, ask_id: str, lapse_with: str) -> Ask:
        """The ask, once it has been answered or its time has run out."""

        def look(room: Room, _: Turn) -> Ask:
            asked = room.tx.session.get_one(Ask, ask_id)
            if asked.status == "open" and asked.expires_at <= room.now:
                asks.lapse(room, asked, lapse_with)
            return asked

        clock = self.ctx.clock
        with self.ctx.db.signals.watching("turn", str(self.turn.id)) as changed:
            while True:
                changed.clear()
                asked = await self.write(look)
                if asked.status != "open":
                    return asked
                await clock.wait(changed, min(asked.expires_at - clock.now(), 600))

    async def outcomes(self, ask_ids: Sequence[str], lapse_with: str) -> list[Ask]:
        with self._waiting_for_a_person():
            return [await self.outcome(ask_id, lapse_with) for ask_id in ask_ids]

    def stir(self) -> None:
        self.active_at = self.ctx.clock.steady()
        self.stirred.set()

    @contextmanager
    def _waiting_for_a_person(self) -> Iterator[None]:
        self.waiting_for_people += 1
        self.stir()
        try:
            yield
        finally:
            self.waiting_for_people -= 1
            self.restarts += 1
            self.stir()
