"""Commands about the turn in progress, the queue behind it, and turns gone by."""

import re

from core import wording
from core.actions import budgets, conversations, queued_messages, retrying
from core.errors import NotFound, Refused
from core.inbound import routing
from core.inbound.caller import Caller
from core.model import agents, asks, limits, people, turn_queue
from core.model.conversation import Conversation
from core.parsing.durations import say_duration
from core.turns import activity
from storage.states import AskKind

_QUEUE_CHANGE = re.compile(r"(edit|cancel)\s+#?(\d{1,6})(?:\s+(.+))?", re.IGNORECASE | re.DOTALL)


def status(caller: Caller, _: str) -> bool:
    caller.tell(
        "\n\n".join(map(_status, caller.conversations)) or "Nothing is going on in this channel."
    )
    return True


def steer(caller: Caller, words: str) -> bool:
    if not words:
        raise Refused("Say what to tell the agent, such as /checkin steer use staging.")
    routing.give_turns(caller, words, steer=True)
    return True


def queued(caller: Caller, words: str) -> bool:
    here = caller.here
    waiting = turn_queue.queued_messages(here)
    if not words:
        lines = (
            f"{n}. {wording.escape(people.name_of(here.tx, turn.requester_id))}: "
            f"{wording.escape(wording.shorten(turn.text, 200))}"
            for n, turn in enumerate(waiting, 1)
        )
        caller.tell("\n".join(lines) or "No messages are waiting.")
        return True
    if not (change := _QUEUE_CHANGE.fullmatch(words)):
        return False
    number = int(change[2])
    if not 1 <= number <= len(waiting):
        raise NotFound(f"No message {number} is waiting. /checkin queue lists them.")
    if change[1].casefold() == "cancel":
        queued_messages.cancel(here, caller.actor, waiting[number - 1])
        caller.tell(f"Stopped message {number}: it will not be sent.")
    else:
        queued_messages.edit(here, caller.actor, waiting[number - 1], change[3] or "")
        caller.tell(f"Changed message {number}.")
    return True


def retry(caller: Caller, _: str) -> bool:
    if (turn := caller.tx.turns.latest_failed(caller.here.id)) is None:
        raise NotFound("No turn has failed here.")
    retrying.retry(caller.here, caller.actor, turn)
    return True


def new(caller: Caller, _: str) -> bool:
    conversations.start_afresh(caller.here, caller.actor)
    return True


def _status(here: Conversation) -> str:
    title = f"**{wording.escape(wording.shorten(here.row.title, 60))}**: "
    facts = [
        wording.counted(len(turn_queue.queued_messages(here)), "message") + " waiting",
        wording.counted(len(here.tx.waits.open_in(here.id)), "check-in") + " open",
        wording.counted(len(here.tx.jobs.running_in(here.id)), "job") + " running",
        wording.counted(limits.turns_left(here), "automatic turn") + " left",
    ]
    return f"{title if here.row.title else ''}{doing(here)} {', '.join(facts)}."


def doing(here: Conversation) -> str:
    turn = turn_queue.running(here)
    if turn is None:
        is_held = any(budgets.is_holding(here, queued) for queued in turn_queue.queued(here))
        return "Paused at the daily budget." if is_held else "Idle."
    name = wording.escape(agents.author(here, turn.agent_id).name) or "The agent"
    busy = f"{name} has been busy for {say_duration(here.now - (turn.started_at or 0))}"
    if waiting := asks.open_asks(here, AskKind.APPROVAL, AskKind.QUESTION):
        return f"{busy}, and its {waiting[0].kind} is waiting."
    stuck = " It is possibly stuck." if here.row.possibly_stuck else ""
    return f"{busy}, and is {activity.describe_turn(here, turn)}.{stuck}"
