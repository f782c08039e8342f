"""What an agent does in its own terminal: calling a tool, and ending a turn that its user typed."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.actions import check_ins, questions
from core.errors import NotFound, Refused
from core.model.context import Context
from core.model.conversation import Conversation
from core.parsing.replies import Reply, State
from core.ports.runner import Agent, ToolResult, TurnOver
from core.turns import facts
from core.turns.live import LiveTurn
from core.turns.outcome import Next, decide
from core.turns.slots import Slot
from core.turns.tools import toolbox
from core.waits import cards
from storage.tables import Turn

ESTIMATE_NEEDED = (
    "You said that you would follow up, but no check-in is set, and you cannot speak again by "
    "yourself. Call Checkback's `schedule_check_in` with a real estimate. If there is nothing to "
    "wait for, say so and end with the line `State: done`."
)
STOPPED = "This turn was stopped in chat. Do nothing more, and promise no follow-up."


async def call_tool(
    ctx: Context,
    turn: Turn,
    agent: Agent,
    name: str,
    arguments: Mapping[str, Any],
    environment: Mapping[str, str],
) -> ToolResult:
    """`turn` is one that was typed, or the running one that woke the terminal."""
    live = LiveTurn(ctx, turn, Slot(asyncio.Semaphore()), has_model=True)
    live.in_terminal, live.environment = True, environment
    tool = next((tool for tool in toolbox.tools_for(live, agent) if tool.name == name), None)
    if tool is None:
        raise NotFound(f"There is no tool {name}.")
    try:
        result = await tool.call(ctx.secrets.redact_json(arguments))
        await live.write(_show_waits)
    except TurnOver:
        raise Refused(STOPPED) from None
    return result


def leaves_a_promise(here: Conversation, turn: Turn, reply: Reply) -> bool:
    """Whether the reply promises a follow-up that nothing will bring the agent back for.

    The rules are those for a reply in chat. An open question also brings the agent back.
    """
    known = facts.gather(here, turn, reply, was_allowed=False)
    # The terminal's user has just typed, so neither a limit nor an earlier stop applies.
    known = replace(known, check_ins_left=True, stopped=False)
    return decide(known).next == Next.FALL_BACK and not questions.open_for(here, turn.agent_id)


def is_withdrawn(answer: Reply) -> bool:
    """Whether the answer to `ESTIMATE_NEEDED` says that there is nothing to wait for."""
    return answer.state not in (None, State.WAITING, State.CONTINUING)


def _show_waits(here: Conversation, turn: Turn) -> None:
    """A typed turn has no reply in chat to carry its cards."""
    if not turn.claims:
        check_ins.tie_to_jobs(here, turn)
        cards.post_missing(here)
