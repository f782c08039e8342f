"""Checkback's engine as `checkback serve` wires it, with a bridge that only records."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager, chdir
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.speed.contestants import CONVERSATIONS, Deliver, Reminder, copy_rows
from checkback.wiring import assemble, configure
from core.api import waits
from core.clock import Clock
from core.model.conversation import Conversation, open_conversation, write_in
from core.ports.bridge import Inbox, Place, Post, Said, Sender, Sent, Window
from core.ports.runner import Replied, Run, RunEvent
from core.runtime.engine import Engine
from storage.columns import new_id
from storage.tables import Turn

_PLATFORM = "slack"
_PERSON = Sender("U1", "Ada")
_PLACES = [Place(f"thread-{number}", f"channel-{number}") for number in range(CONVERSATIONS)]
_REPLY = "The migration is at table 31 of 40, and nothing has failed so far."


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
        yield Replied(_REPLY)


class Checkback:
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
        changes = {"id": "copy || '-' || id", "due_at": "due_at + copy"}
        copy_rows(self._database, "schedule", "status = 'armed'", times, changes)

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
