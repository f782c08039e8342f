"""Playing one claimed turn through its runner, to whatever end it comes to."""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any

from core.jobs import keeper, records, reports
from core.model import agents
from core.model.context import Context
from core.model.conversation import Room, place_of
from core.ports.jobs import JobReport
from core.ports.runner import Replied, Run, RunnerError
from core.turns import briefing, long_turns, outcomes, progress, prompts, queue, settling
from core.turns.instructions import instructions_for
from core.turns.live import LiveTurn, TurnOver
from core.turns.stream import Stream
from core.turns.tools import approvals, toolbox
from storage.database import StorageError
from storage.tables import Conversation, Job, Turn

log = logging.getLogger(__name__)

_RETRY_DELAYS = (1, 2, 4, 8)
_LONGEST_RETRY_DELAY = 60


async def play(ctx: Context, turn: Turn, conversation: Conversation) -> None:
    """Raises `StorageError` if the end could not be stored; the turn is then still ours."""
    live = LiveTurn(ctx, turn, repeating=turn.claims > 1, active_at=ctx.clock.steady())
    companions = [live.until_taken_away(), long_turns.look_after(live)]
    bridge = ctx.bridges.get(conversation.platform)
    if bridge and turn.cause == "person":
        companions.append(progress.show_working(live, bridge, place_of(conversation)))
        companions.append(progress.show_progress(live))
    try:
        try:
            reply = await _alongside(_answer(live), companions)
            await live.write(partial(_settle, reply))
        except (TurnOver, StorageError):
            raise
        except RunnerError as error:
            log.warning("Turn %s failed: %s", turn.id, error)
            await live.write(partial(outcomes.fail, why=str(error)))
        except Exception as error:
            log.exception("Turn %s failed", turn.id)
            await live.write(partial(outcomes.fail, why=f"An error in Checkback: {error!r}"))
    except TurnOver:
        pass


async def _alongside(
    main: Coroutine[Any, Any, str], companions: Sequence[Coroutine[Any, Any, None]]
) -> str:
    """The result of `main`. Companions run until it ends, and end it if they raise."""
    tasks = [asyncio.create_task(work) for work in (main, *companions)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return (tasks[0] if tasks[0] in done else done.pop()).result() or ""
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _answer(live: LiveTurn) -> str:
    if live.repeating:
        await toolbox.finish_interrupted(live)
    for delay in _RETRY_DELAYS:
        try:
            return await _try_once(live)
        except RunnerError as error:
            if not error.retryable:
                raise
            log.info("Turn %s will be tried again: %s", live.turn.id, error)
            await live.ctx.clock.sleep(
                min(max(delay, error.retry_after or 0), _LONGEST_RETRY_DELAY)
            )
            live.text, live.repeating = "", True
            await live.write(queue.announce_start)
    return await _try_once(live)


async def _try_once(live: LiveTurn) -> str:
    ctx, job_id = live.ctx, live.turn.job_id
    job = await ctx.db.read(lambda tx: tx.get(Job, job_id)) if job_id else None
    tail = await keeper.fresh_tail(ctx, job) if job else None
    told = await live.write(partial(briefing.brief, job_tail=tail))
    run = Run(
        agent=told.agent,
        instructions=instructions_for(told.agent, ctx.rules),
        history=told.history,
        prompt=told.prompt,
        occasion=told.occasion,
        tools=toolbox.tools_for(live, told.agent),
        take_steering=partial(_take_steering, live),
        approve=partial(approvals.refusal, live),
        started_jobs=partial(live.write, _started_jobs),
        files=told.files,
        session=told.session,
        unseen=told.unseen,
    )
    stream = Stream(live, frozenset(tool.name for tool in run.tools), told.agent.backend)

    async def follow() -> str:
        reply = ""
        async with aclosing(ctx.runners[told.agent.backend].run(run)) as events:
            async for event in events:
                await stream.take(event)
                if isinstance(event, Replied):
                    reply = stream.whole_reply(event.text)
        return reply

    return await _alongside(follow(), [stream.store_deltas()])


async def _take_steering(live: LiveTurn) -> Sequence[str]:
    def take(room: Room, turn: Turn) -> list[Turn]:
        # Nobody would see the answer in a silent turn, and files go with a prompt alone.
        waiting = [] if turn.cause == "estimate" else queue.queued(room.tx, room.id)
        taken = [t for t in waiting if t.steer and t.agent_id == turn.agent_id and not t.files]
        for steering in taken:
            queue.close(room, steering, "steered")
            steering.prompt = room.ctx.secrets.redact(prompts.spoken(room, steering))
            turn.prompt += f"\n\n{steering.prompt}"
            turn.operator = turn.operator and steering.operator
        return taken

    taken = await live.write(take)
    live.nudge_taken |= any(steering.cause == "nudge" for steering in taken)
    return [steering.prompt for steering in taken]


def _started_jobs(room: Room, turn: Turn) -> list[JobReport]:
    return [reports.report(job, room.now) for job in records.started_in(room, turn.id)]


def _settle(reply: str, room: Room, turn: Turn) -> None:
    seat = agents.seat(room, turn.agent_id)
    if (seat.session or "").startswith(f"{agents.agent(room, turn.agent_id).backend}:"):
        seat.session_turn = turn.id
    settling.settle(room, turn, reply)
