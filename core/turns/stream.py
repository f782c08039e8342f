"""A runner's events, stored as they come so that any client can follow or catch up."""

import asyncio
from collections.abc import Callable
from functools import partial

from core.actions import budgets, turn_endings
from core.model import agents, usage
from core.model.conversation import Conversation
from core.parsing.replies import read_reply
from core.ports import runner
from core.turns import activity
from core.turns.live import LiveTurn
from core.turns.repeats import Looping
from storage.states import Cause, MessageKind
from storage.tables import Step, Turn

_MOST_RESULT_CHARS = 4000
_READERS = ("read_file", "search_files")

_Change = Callable[[Conversation, Turn], None]


class Stream:
    """Deltas that arrive during one commit are joined and go out with the next."""

    def __init__(self, live: LiveTurn, own_tools: frozenset[str], backend: str) -> None:
        self._live = live
        self._own_tools = own_tools
        self._backend = backend
        self._deltas = {"thinking_delta": "", "content_delta": ""}
        self._calls: dict[str, runner.ToolStarted] = {}
        self._fresh = asyncio.Event()

    def take(self, event: runner.RunEvent) -> None:
        self._live.note_activity()
        match event:
            case runner.TextDelta(text):
                self._live.steps[-1] += text
                self._live.doing = activity.WRITING
                self._buffer("content_delta", text)
            case runner.ThinkingDelta(text):
                self._buffer("thinking_delta", text)
            case runner.ToolStarted():
                self._tool_started(event)
            case runner.ToolFinished():
                # The write runs later, when another call may have taken the same id.
                call = self._calls.get(event.call_id)
                self._store(partial(self._tool_finished, call, event))
                self._watch_for_loops(call, event)
            case runner.TokensUsed():
                self._store(partial(_count_tokens, event))
            case runner.SessionOpened(session):
                self._store(partial(_keep_session, f"{self._backend}:{session}"))
            case runner.Replied():
                self._store(None)

    async def store_deltas(self) -> None:
        while True:
            await self._fresh.wait()
            self._fresh.clear()
            if any(self._deltas.values()):
                await self._live.write(self._take_deltas())
            await self._live.ctx.clock.sleep(0.05)

    def _buffer(self, kind: str, text: str) -> None:
        self._deltas[kind] += text
        self._fresh.set()

    def _tool_started(self, call: runner.ToolStarted) -> None:
        live = self._live
        self._calls[call.call_id] = call
        live.doing = activity.describe_call(call.name, call.arguments)
        if live.must_reply:
            raise Looping
        step = live.steps[-1].strip()
        live.steps.append("")
        answer = read_reply(step).text.strip() if live.nudge_taken else ""
        if answer:
            live.nudge_taken = False
            live.answers += 1
            live.restarts += 1
            live.note_activity()

        def store(here: Conversation, turn: Turn) -> None:
            if answer:
                turn_endings.clear_stuck(here, turn)
                here.post(MessageKind.REPLY, answer, author=agents.author(here, turn.agent_id))
            elif step:
                turn.said = [*turn.said, step]
            _emit(
                here, turn, "tool_start", call_id=call.call_id, name=call.name, input=call.arguments
            )

        self._store(store)

    def _watch_for_loops(self, call: runner.ToolStarted | None, event: runner.ToolFinished) -> None:
        live = self._live
        live.doing = activity.THINKING
        is_unknown = event.result.failed and self._backend == "api"
        if call and (call.name in (*self._own_tools, *_READERS) or is_unknown):
            live.repeats.note(
                call.name, call.arguments, event.result.text, failed=event.result.failed
            )
        else:  # a command-line agent looks out for its own loops
            live.repeats.note_progress()

    def _tool_finished(
        self,
        call: runner.ToolStarted | None,
        event: runner.ToolFinished,
        here: Conversation,
        turn: Turn,
    ) -> None:
        text, failed = event.result.text[:_MOST_RESULT_CHARS], event.result.failed
        _emit(here, turn, "tool_result", call_id=event.call_id, output=text, failed=failed)
        # A call of Checkback's own tools has been stored already, together with its effect.
        if call and call.name not in self._own_tools:
            here.tx.add(
                Step(
                    conversation_id=here.id,
                    turn_id=turn.id,
                    tool=call.name,
                    arguments=dict(call.arguments),
                    result=text,
                    failed=failed,
                )
            )

    def _store(self, change: _Change | None) -> None:
        """Store the buffered deltas, then `change`. The runner does not wait for the disk."""
        if any(self._deltas.values()):
            self._live.write_behind(self._take_deltas())
        if change:
            self._live.write_behind(change)

    def _take_deltas(self) -> _Change:
        ready, self._deltas = self._deltas, dict.fromkeys(self._deltas, "")
        return partial(_emit_deltas, ready)


def _emit_deltas(deltas: dict[str, str], here: Conversation, turn: Turn) -> None:
    for kind, text in deltas.items():
        if text:
            _emit(here, turn, kind, text=text)


def _emit(here: Conversation, turn: Turn, kind: str, **payload: object) -> None:
    if turn.cause != Cause.ESTIMATE:
        here.emit(kind, turn_id=turn.id, agent_id=turn.agent_id, **payload)


def _count_tokens(used: runner.TokensUsed, here: Conversation, turn: Turn) -> None:
    usage.record(here, turn, used)
    budgets.warn(here, turn)


def _keep_session(session: str, here: Conversation, turn: Turn) -> None:
    participant = agents.participant(here, turn.agent_id)
    participant.session, participant.session_turn = session, turn.id
