"""Running one claimed turn through its runner, to whatever end it comes to."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from core.actions import turn_endings
from core.errors import NotAllowed
from core.jobs import output, reports
from core.model import agents, turn_queue, uploads
from core.model.context import Context
from core.model.conversation import Conversation, place_of
from core.ports.jobs import JobReport
from core.ports.runner import BUILT_IN, Replied, Run, RunnerError, TurnOver
from core.tasks import until_first
from core.turns import (
    briefing,
    context_block,
    folder,
    history,
    long_turns,
    progress,
    prompts,
    settling,
    terminal,
    thread,
)
from core.turns.claiming import Claimed
from core.turns.instructions import instructions_for
from core.turns.live import LiveTurn
from core.turns.redaction import RedactingRunner
from core.turns.repeats import Looping, Repeats
from core.turns.slots import Slot
from core.turns.stream import Stream
from core.turns.tools import approvals, mcp_tools, toolbox
from storage.errors import StorageError
from storage.states import Cause, TurnStatus
from storage.tables import Job, Turn

log = logging.getLogger(__name__)

_RETRY_DELAYS = (1, 2, 4, 8)
_LONGEST_RETRY_DELAY = 60


async def run_turn(ctx: Context, claimed: Claimed, slot: Slot) -> None:
    """Raises `StorageError` if the end could not be stored; the turn is then still ours."""
    turn, row = claimed.turn, claimed.row
    live = LiveTurn(
        ctx, turn, slot, claimed.has_model, repeating=turn.claims > 1, active_at=ctx.clock.steady()
    )
    companions = [live.until_taken_away(), live.until_a_write_fails()]
    companions += [long_turns.look_after(live), progress.show_cards(live)]
    bridge = ctx.bridges.get(row.platform)
    if bridge and turn.cause == Cause.PERSON:
        companions.append(progress.show_working(live, bridge, place_of(row)))
        companions.append(progress.show_progress(live))
    try:
        try:
            reply = await until_first(_answer(live, claimed), *companions) or ""
            await live.write(partial(_settle, reply, live.was_allowed))
        except (TurnOver, StorageError):
            raise
        except RunnerError as error:
            log.warning("Turn %s failed: %s", turn.id, error)
            await live.write(partial(turn_endings.fail, why=str(error), outage=error.retryable))
        except NotAllowed as refusal:
            await live.write(partial(turn_endings.fail, why=str(refusal)))
        except Exception as error:
            log.exception("Turn %s failed", turn.id)
            await live.write(partial(turn_endings.fail, why=f"An error in Checkback: {error!r}"))
    except TurnOver:
        pass


async def _answer(live: LiveTurn, claimed: Claimed) -> str:
    await thread.catch_up(live, claimed.row, claimed.thread_read_to)
    reach = live.ctx.terminals if claimed.of_terminal else None
    if reach and (reply := await terminal.answer(live, reach)) is not None:
        return reply
    if live.repeating:
        await toolbox.finish_interrupted(live)
    delays = iter(_RETRY_DELAYS)
    while True:
        try:
            return await _try_once(live)
        except Looping:
            if live.must_reply:
                return ""
            live.must_reply = True
        except RunnerError as error:
            if not await _prepare_retry(live, error, delays):
                raise
            log.info("Turn %s is tried again: %s", live.turn.id, error)
        live.steps, live.repeating, live.repeats = [""], True, Repeats()
        await live.write(turn_queue.announce_start)


async def _prepare_retry(live: LiveTurn, error: RunnerError, delays: Iterator[int]) -> bool:
    if error.context_full:
        return await live.write(history.shorten)
    if not error.retryable or (delay := next(delays, None)) is None:
        return False
    await live.ctx.clock.sleep(min(max(delay, error.retry_after or 0), _LONGEST_RETRY_DELAY))
    return True


async def _try_once(live: LiveTurn) -> str:
    ctx, job_id = live.ctx, live.turn.job_id
    job = await ctx.db.get(Job, job_id) if job_id else None
    tail = await output.tail(ctx, job) if job else None
    told = await live.write(partial(briefing.brief, job_tail=tail))
    agent = told.agent
    if live.must_reply:
        agent = replace(agent, tools=frozenset(), mcp_servers=())
    shown = [*told.files, *(file for past in told.history for file in past.files)]
    await uploads.copy_here(ctx, [file.path.name for file in shown])
    await folder.prepare(ctx, live.turn.conversation_id, agent)
    offer = await mcp_tools.offer(ctx, agent)
    prompt = context_block.with_lines(told.prompt, offer.notes)
    run = Run(
        agent=agent,
        instructions=await folder.with_rules(ctx, agent, instructions_for(told.agent, ctx.rules)),
        history=told.history,
        prompt=f"{prompt}\n\n{prompts.MUST_REPLY}" if live.must_reply else prompt,
        occasion=told.occasion,
        tools=[*toolbox.tools_for(live, agent), *toolbox.server_tools_for(live, agent, offer)],
        take_steering=partial(_take_steering, live),
        approve=partial(approvals.refusal_of_access, live),
        approve_command=partial(approvals.refusal_of_command, live, agent),
        started_jobs=partial(live.write, _started_jobs),
        files=told.files,
        session=told.session,
        unseen=told.unseen,
        original=await live.write(terminal.original) if told.of_terminal else None,
    )
    runner = ctx.runners[told.agent.backend]
    # The built-in agent is not redacted, because it must run a command exactly as it was typed.
    if told.agent.backend != BUILT_IN:
        runner = RedactingRunner(runner, ctx.secrets)
    stream = Stream(live, frozenset(tool.name for tool in run.tools), told.agent.backend)

    async def follow() -> str:
        reply = ""
        async with aclosing(runner.run(run)) as events:
            async for event in events:
                stream.take(event)
                if isinstance(event, Replied):
                    reply = event.text
        return reply

    return await until_first(follow(), stream.store_deltas()) or ""


async def _take_steering(live: LiveTurn) -> Sequence[str]:
    def take(here: Conversation, turn: Turn) -> list[Turn]:
        # Nobody would see the answer in a silent turn, and files go with a prompt alone.
        waiting = [] if turn.cause == Cause.ESTIMATE else turn_queue.queued(here)
        taken = [t for t in waiting if t.steer and t.agent_id == turn.agent_id and not t.files]
        taken = [t for t in taken if agents.serves(here, t.agent_id, operator=t.operator)]
        for steering in taken:
            turn_queue.close(here, steering, TurnStatus.STEERED)
            steering.prompt = prompts.spoken(here, steering)
            turn.prompt += f"\n\n{steering.prompt}"
            turn.operator = turn.operator and steering.operator
            turn.steered |= steering.cause == Cause.PERSON
        return taken

    taken = await live.write(take)
    live.nudge_taken |= any(steering.cause == Cause.NUDGE for steering in taken)
    if taken:
        live.repeats.note_progress()
    return [steering.prompt for steering in taken]


def _started_jobs(here: Conversation, turn: Turn) -> list[JobReport]:
    return [reports.report(job, here.now) for job in here.tx.jobs.started_in(here.id, turn.id)]


def _settle(reply: str, was_allowed: bool, here: Conversation, turn: Turn) -> None:
    participant = agents.participant(here, turn.agent_id)
    if (participant.session or "").startswith(f"{agents.agent(here, turn.agent_id).backend}:"):
        participant.session_turn = turn.id
    settling.settle(here, turn, reply, was_allowed=was_allowed)
