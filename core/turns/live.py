"""A turn that this node is running, and the fence on everything that it writes."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from core.actions import news
from core.errors import NotFound
from core.model import asks, pauses, turn_queue
from core.model.context import Context
from core.model.conversation import Conversation
from core.ports.runner import TurnOver
from core.turns.activity import THINKING
from core.turns.repeats import Repeats
from core.turns.slots import Slot
from storage.states import AskKind, AskStatus, Cause, TurnStatus
from storage.tables import Ask, Turn
from storage.transaction import Transaction

log = logging.getLogger(__name__)

T = TypeVar("T")

_GAVE_WAY = "This has lapsed, since a check-in was due. An answer can still come as a message."


@dataclass(slots=True)
class LiveTurn:
    ctx: Context
    turn: Turn  # as it was when claimed
    slot: Slot
    has_model: bool
    repeating: bool = False  # an earlier try was cut off, by a crash or an error
    in_terminal: bool = False  # the terminal asks its user, and cannot wait here for anybody
    environment: Mapping[str, str] = field(default_factory=dict)  # the terminal's, for its jobs
    handed_over: bool = False  # an open terminal is taking the turn, and no nudge can reach it
    was_allowed: bool = False  # something that needs approval has had it
    must_reply: bool = False  # it went round in circles, and gets no more tools
    repeats: Repeats = field(default_factory=Repeats)
    steps: list[str] = field(default_factory=lambda: [""])  # its text, split at its tool calls
    doing: str = THINKING
    armed: asyncio.Event = field(default_factory=asyncio.Event)  # a wait may lack its card
    active_at: float = 0.0  # on the steady clock
    waiting_for_people: int = 0
    nudge_taken: bool = False  # an automatic check-in has reached the agent, which owes a reply
    restarts: int = 0  # how often the long-turn timers were told to start again
    answers: int = 0  # how many automatic check-ins it has answered
    activity: asyncio.Event = field(default_factory=asyncio.Event)
    _failures: asyncio.Queue[BaseException] = field(default_factory=asyncio.Queue)

    async def write(self, work: Callable[[Conversation, Turn], T]) -> T:
        return await self.ctx.db.write(partial(self._fenced, work), self.turn.conversation_id)

    def write_behind(self, work: Callable[[Conversation, Turn], object]) -> None:
        """Begin a write that the turn need not wait for, so that it can share the next commit.

        It runs before any later write. If it fails, `until_a_write_fails` ends the turn, but the
        next write may be kept first. So use it only for what no later write depends on.
        """
        begun = self.ctx.db.write(partial(self._fenced, work), self.turn.conversation_id)
        begun.add_done_callback(self._note_failure)

    async def until_a_write_fails(self) -> None:
        raise await self._failures.get()

    async def until_taken_away(self) -> None:
        """Raise `TurnOver` as soon as the turn is no longer ours.

        If it was taken before this began to listen, its first write finds that out.
        """
        with self.ctx.db.signals.watching("turn", str(self.turn.id)) as changed:
            while await changed.wait():
                changed.clear()
                turn = await self.ctx.db.get(Turn, self.turn.id)
                if turn is None or not self._is_ours(turn):
                    raise TurnOver

    async def answer_to(self, ask_id: str, lapse_with: str) -> Ask:
        """The ask, once it has been answered or its time has run out."""

        def look(here: Conversation, _: Turn) -> tuple[Ask, float]:
            if (asked := here.tx.get(Ask, ask_id)) is None:
                raise NotFound(f"There is no ask {ask_id}.")
            until, why = asked.expires_at, lapse_with
            if asked.status == AskStatus.OPEN and asked.kind == AskKind.QUESTION:
                # A question can stay open for a day, so news that is queued behind it is posted
                # now.
                for queued in turn_queue.queued(here):
                    news.report(here, queued, ping=True)
                    held_until = queued.created_at + pauses.QUESTION_HOLDS_FOR
                    if queued.cause == Cause.CHECK_IN and held_until < until:
                        until, why = held_until, _GAVE_WAY
            if asked.status == AskStatus.OPEN and until <= here.now:
                asks.time_out(here, asked, why)
            return asked, until

        clock, signals, ours = self.ctx.clock, self.ctx.db.signals, self.turn.conversation_id
        with (
            signals.watching("turn", str(self.turn.id)) as changed,
            signals.calling("queue", lambda key: changed.set() if key == ours else None),
        ):
            while True:
                changed.clear()
                asked, until = await self.write(look)
                if asked.status != AskStatus.OPEN:
                    return asked
                await clock.wait(changed, min(until - clock.now(), 600))

    async def wait_for_people(self, ask_ids: Sequence[str], lapse_with: str) -> list[Ask]:
        """Other turns can use this one's slot meanwhile."""
        self.waiting_for_people += 1
        self.slot.give_back()
        self.note_activity()
        try:
            answers = [await self.answer_to(ask_id, lapse_with) for ask_id in ask_ids]
            if self.waiting_for_people == 1:
                await self.slot.take()
            return answers
        finally:
            self.waiting_for_people -= 1
            self.restarts += 1
            self.note_activity()

    def note_activity(self) -> None:
        self.active_at = self.ctx.clock.steady()
        self.activity.set()

    def _fenced(self, work: Callable[[Conversation, Turn], T], tx: Transaction) -> T:
        row = tx.lock(self.turn.conversation_id)
        tx.turns.running_in(self.turn.conversation_id)  # one query gets the turns of a whole batch
        turn = tx.get(Turn, self.turn.id)
        if row is None or turn is None or not self._is_ours(turn):
            raise TurnOver
        return work(Conversation(self.ctx, tx, row), turn)

    def _note_failure(self, write: asyncio.Future[object]) -> None:
        if error := write.exception():
            self._failures.put_nowait(error)
            if not isinstance(error, TurnOver):  # the turn may have ended, and then nobody listens
                log.error("A write of turn %s failed: %r", self.turn.id, error)

    def _is_ours(self, turn: Turn) -> bool:
        is_typed = self.in_terminal and turn.status == TurnStatus.NOTED
        return (turn.status == TurnStatus.RUNNING or is_typed) and turn.claims == self.turn.claims
