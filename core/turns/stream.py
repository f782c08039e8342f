"""A runner's events, stored as they come so that any client can follow or catch up."""

import asyncio
from collections.abc import Callable
from functools import partial

from core.model import agents
from core.model.conversation import Room
from core.parsing.replies import read_reply
from core.ports import runner
from core.turns import outcomes
from core.turns.live import LiveTurn
from storage.tables import Step, Turn

_MOST_RESULT_CHARS = 4000

_Change = Callable[[Room, Turn], None]


class Stream:
    """Deltas that arrive during one commit are joined and go out with the next."""

    def __init__(self, live: LiveTurn, own_tools: frozenset[str], backend: str) -> None:
        self._live = live
        self._own_tools = own_tools
        self._backend = backend
        self._deltas = {"content_delta": "", "thinking_delta": ""}
        self._step_text = ""
        self._unposted = ""  # the last words beside a tool call
        self._calls: dict[str, runner.ToolStarted] = {}
        self._fresh = asyncio.Event()
        self._writing = asyncio.Lock()

    async def take(self, event: runner.RunEvent) -> None:
        self._live.stir()
        match event:
            case runner.TextDelta(text):
                self._step_text += text
                self._live.text += text
                self._buffer("content_delta", text)
            case runner.ThinkingDelta(text):
                self._buffer("thinking_delta", text)
            case runner.ToolStarted():
                await self._tool_started(event)
            case runner.ToolFinished():
                await self._store(partial(self._tool_finished, event))
            case runner.TokensUsed():
                await self._store(partial(_count_tokens, event))
            case runner.SessionOpened(session):
                await self._store(partial(_keep_session, f"{self._backend}:{session}"))
            case runner.Replied():
                await self._store(None, whole=True)

    async def store_deltas(self) -> None:
        while True:
            await self._fresh.wait()
            self._fresh.clear()
            await self._store(None)
            await self._live.ctx.clock.sleep(0.05)

    def whole_reply(self, last_step: str) -> str:
        """Models often say it all beside their last tool call, and then end with nothing."""
        wordless = not read_reply(last_step).text.strip() and "NO_REPLY" not in last_step.upper()
        return f"{self._unposted}\n\n{last_step}".strip() if wordless else last_step

    def _buffer(self, kind: str, text: str) -> None:
        self._deltas[kind] += text
        self._fresh.set()

    async def _tool_started(self, call: runner.ToolStarted) -> None:
        live = self._live
        self._calls[call.call_id] = call
        live.tools.append(call.name)
        said, self._step_text = read_reply(self._step_text).text.strip(), ""
        answer = said if live.nudge_taken else ""
        if said:
            live.text += "\n\n"
            self._unposted = "" if answer else said
        if answer:
            live.nudge_taken = False
            live.answers += 1
            live.restarts += 1
            live.stir()

        def store(room: Room, turn: Turn) -> None:
            if answer:
                outcomes.clear_stuck(room, turn)
                room.post("reply", answer, **agents.byline(room, turn.agent_id))
            arguments = room.ctx.secrets.redact_json(call.arguments)
            _emit(room, turn, "tool_start", call_id=call.call_id, name=call.name, input=arguments)

        await self._store(store, whole=True)

    def _tool_finished(self, event: runner.ToolFinished, room: Room, turn: Turn) -> None:
        call = self._calls.get(event.call_id)
        secrets, failed = room.ctx.secrets, event.result.failed
        text = secrets.redact(event.result.text)[:_MOST_RESULT_CHARS]
        _emit(room, turn, "tool_result", call_id=event.call_id, output=text, failed=failed)
        if call and call.name not in self._own_tools:  # ours are stored with their effect
            arguments = secrets.redact_json(call.arguments)
            step = {"tool": call.name, "arguments": arguments, "result": text, "failed": failed}
            room.tx.add(Step(conversation_id=room.id, turn_id=turn.id, **step))

    async def _store(self, change: _Change | None, *, whole: bool = False) -> None:
        """Store the buffered deltas, then `change`. Unless `whole`, more text may follow them."""
        async with self._writing:
            secrets = self._live.ctx.secrets
            ready = {}
            for kind, text in self._deltas.items():
                shown, kept = (secrets.redact(text), "") if whole else secrets.split_stream(text)
                self._deltas[kind] = kept
                if shown:
                    ready[kind] = shown

            def store(room: Room, turn: Turn) -> None:
                for kind in sorted(ready, reverse=True):  # thinking comes before text
                    _emit(room, turn, kind, text=ready[kind])
                if change:
                    change(room, turn)

            if ready or change:
                await self._live.write(store)


def _emit(room: Room, turn: Turn, kind: str, **payload: object) -> None:
    if turn.cause != "estimate":
        room.emit(kind, turn_id=turn.id, agent_id=turn.agent_id, **payload)


def _count_tokens(used: runner.TokensUsed, room: Room, turn: Turn) -> None:
    turn.tokens_in += used.input
    turn.tokens_out += used.output
    room.ctx.metrics.tokens_used(room.tx, turn.agent_id, used.input, used.output)


def _keep_session(session: str, room: Room, turn: Turn) -> None:
    seat = agents.seat(room, turn.agent_id)
    seat.session, seat.session_turn = session, turn.id
