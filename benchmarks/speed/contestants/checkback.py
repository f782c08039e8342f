"""Checkback's engine as `checkback serve` wires it, with a bridge that only records."""

import asyncio
import os
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager, chdir
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import text as sql

from benchmarks.speed.contestants import CONVERSATIONS, Deliver, Reminder, copy_schedules, news_of
from checkback.wiring import assemble, configure
from core.api import waits
from core.clock import Clock
from core.model.conversation import Conversation, open_conversation, write_in
from core.model.people import meet
from core.ports.bridge import Inbox, Place, Post, Said, Sender, Sent, Window
from core.ports.runner import Replied, Run, RunEvent, TokensUsed, ToolFinished, ToolStarted
from core.runtime.engine import Engine
from core.waits import cards
from storage.columns import new_id
from storage.tables import Turn
from storage.transaction import Transaction

_PLATFORM = "slack"
_PERSON = Sender("U1", "Ada")
_PLACES = [Place(f"thread-{number}", f"channel-{number}") for number in range(CONVERSATIONS)]
_REPLY = "The migration is at table 31 of 40, and nothing has failed so far."
_PROMISE = "I will look again in an hour."
_ASKED_AT_ONCE = 100


class RecordingBridge:
    """Takes every post at once, and has no rate limit."""

    address_hint = ""
    deletion_leaves_a_mark = False
    can_write_first = True

    def __init__(self, deliver: Deliver) -> None:
        self._deliver = deliver

    def windows(self, place: Place) -> Sequence[Window]:
        return ()

    async def listen(self, inbox: Inbox) -> None:
        inbox.ready()
        await asyncio.Future()

    def render(self, post: Post) -> Sequence[Post]:
        return [post]

    async def send(self, place: Place, part: Post, key: str, unsure_since: float | None) -> Sent:
        self._deliver(part.text.removeprefix("⏰ "))
        return Sent(key)

    async def edit(self, place: Place, ref: str, part: Post) -> None: ...

    async def delete(self, place: Place, ref: str) -> None: ...

    async def show_working(self, place: Place) -> None: ...

    async def history(self, place: Place, after: float | None, most: int) -> None: ...

    async def locate(self, target: str) -> Place:
        return Place(target, target)

    async def close(self) -> None: ...


class InstantModel:
    """Takes no time, so that all of a turn is the engine's share."""

    async def run(self, run: Run) -> AsyncGenerator[RunEvent, None]:
        about = re.search(r"deployment (\d+)", run.occasion.text)
        used = TokensUsed(3000, 50)
        yield used
        if about is None:
            yield Replied(_REPLY)
            return
        number = int(about[1])
        if number % 2 == 0:
            yield Replied(f"{news_of(number)}\n\nState: done")
            return
        tool = next(tool for tool in run.tools if tool.name == "schedule_check_in")
        arguments = {"delay_seconds": 3600, "waiting_on": about[0], "reason": "it has 40 steps"}
        yield ToolStarted("1", tool.name, arguments)
        yield ToolFinished("1", await tool.call(arguments))
        await run.take_steering()
        yield used
        yield Replied(news_of(number))


class Checkback:
    waits_table = "wait"

    def __init__(self, engine: Engine, database: Path, conversations: Sequence[str]) -> None:
        self._engine = engine
        self._database = database
        self._conversations = conversations

    async def arm(self, reminder: Reminder) -> None:
        due_at = datetime.fromtimestamp(reminder.due_at, UTC).isoformat()
        asked = waits.NewSchedule.model_validate({"text": reminder.text, "due_at": due_at})
        conversation = self._conversations[reminder.conversation]
        await waits.add_schedule(self._engine.ctx, conversation, asked)

    def multiply(self, times: int) -> None:
        copy_schedules(self._database, times)

    async def arm_check_ins(self, count: int) -> float:
        """Each has its request and its card. Once those are posted, SQL brings them forward."""
        ctx, db = self._engine.ctx, self._engine.ctx.db

        def ask_for(number: int, tx: Transaction) -> None:
            place = Place(f"alert-{number}", f"channel-{number % CONVERSATIONS}")
            here = open_conversation(ctx, tx, _PLATFORM, place)
            here.join(meet(tx, _PLATFORM, _PERSON).id)
            text = f"Keep an eye on deployment {number}, please."
            here.post("person", text, deliver=False)
            request = tx.add(_finished_turn(here, text, here.now))
            tx.session.flush()
            wait = self.begin_check_in(here, request, f"deployment {number}")
            cards.post(here, wait, _PROMISE)

        for number in range(0, count, _ASKED_AT_ONCE):
            numbers = range(number, min(count, number + _ASKED_AT_ONCE))
            await asyncio.gather(*(db.write(partial(ask_for, each)) for each in numbers))
        while await db.read(_has_unposted):
            await asyncio.sleep(0.2)
        due_at = time.time() + 1

        def bring_forward(tx: Transaction) -> None:
            tx.session.execute(sql(f"UPDATE {self.waits_table} SET due_at = :at"), {"at": due_at})
            tx.signal("timers")

        await db.write(bring_forward)
        return due_at

    def begin_check_in(self, here: Conversation, request: Turn, waiting_on: str) -> Any:
        # The earlier commit has neither of these, and replaces this method.
        from core.model.actor import Delegation
        from core.waits.lifecycle import begin

        asked = Delegation(request.agent_id, request.requester_id, False, request.id)
        return begin(here, "check_in", asked, waiting_on, "", here.now + 3600)

    async def say(self, text: str) -> None:
        await self._engine.inboxes[_PLATFORM].receive(Said(new_id("e"), _PLACES[0], _PERSON, text))

    async def give_past(self, messages: int) -> None:
        """Fill the conversation that `say` speaks in with finished turns."""

        def fill(here: Conversation) -> None:
            for number in range(messages // 2):
                text = f"How is step {number} of the migration going?"
                here.post("person", text, deliver=False)
                here.post("reply", _REPLY, deliver=False, turn_id=number + 1)
                began = here.now - messages + number
                here.tx.add(_finished_turn(here, text, began))

        await write_in(self._engine.ctx, self._conversations[0], fill)


def _has_unposted(tx: Transaction) -> bool:
    return bool(tx.session.execute(sql("SELECT 1 FROM message WHERE outbox IS NOT NULL")).first())


def _finished_turn(here: Conversation, text: str, at: float) -> Turn:
    return Turn(
        conversation_id=here.id,
        agent_id=here.ctx.default_agent.id,
        cause="person",
        requester_id=f"{_PLATFORM}:{_PERSON.id}",
        operator=False,
        status="done",
        text=text,
        prompt=text,
        reply=_REPLY,
        created_at=at,
        started_at=at,
        ended_at=at,
    )


@asynccontextmanager
async def enter(folder: Path, deliver: Deliver) -> AsyncIterator[Checkback]:
    os.environ["CHECKBACK_HOME"] = str(folder)
    os.environ["CHECKBACK_ALLOW"] = f"{_PLATFORM}:{_PERSON.id}"
    os.environ["CHECKBACK_MODEL"] = "openai:instant"
    os.environ["CHECKBACK_MAX_WAITS_PER_PERSON"] = "10000"
    with chdir(folder):  # away from any .env
        config = configure()
    async with assemble(config, Clock()) as parts:
        ctx = replace(
            parts.ctx,
            bridges={_PLATFORM: RecordingBridge(deliver)},
            runners={**parts.ctx.runners, "api": InstantModel()},
        )
        conversations = await ctx.db.write(
            lambda tx: [open_conversation(ctx, tx, _PLATFORM, place).id for place in _PLACES]
        )
        engine = Engine(ctx)
        running = asyncio.create_task(engine.run())
        try:
            yield Checkback(engine, folder / "checkback.db", conversations)
        finally:
            running.cancel()
            await asyncio.wait([running])
