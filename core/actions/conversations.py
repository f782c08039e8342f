"""Putting a conversation away, and what a platform can do to its place."""

from core import wording
from core.actions import admissions, turn_endings
from core.actions.common import confirm, resume
from core.jobs import lifecycle as jobs
from core.model import agents, asks, audit, terminals, turn_queue
from core.model.actor import Actor
from core.model.conversation import Conversation, Trouble, lock
from core.ports.bridge import Closed, Gone
from core.schedules import lifecycle as schedules
from core.schedules import words
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import EndReason, PauseReason

_MOST_NAMED = 10


def archive(here: Conversation, actor: Actor) -> None:
    here.row.archived = True
    audit.record(here, actor, "archive", "the conversation")
    if ended := _end_everything(here, EndReason.ARCHIVED, "the conversation was archived"):
        here.notice(f"{wording.escape(actor.name)} archived this conversation. {ended}")


def start_afresh(here: Conversation, actor: Actor) -> str:
    """Make the agents forget what was said. Each wait keeps the request that began it."""
    last = here.tx.turns.last_started(here.id)
    for agent_id in {*agents.present(here), *here.tx.participants.of(here.id)}:
        participant = agents.participant(here, agent_id)
        participant.history_turn = last.id if last else 0
        participant.history_message = here.row.last_message
        participant.history_chars = participant.session = None
    audit.record(here, actor, "new", "the agents' history")
    terminals.leave(here)
    kept = cards.subjects(waits.open_waits(here))
    still = f" I am still waiting on {kept}." if kept else ""
    return confirm(here, actor, f"The agent starts afresh, without the earlier messages.{still}")


def delete(here: Conversation, actor: Actor) -> None:
    """Delete the conversation and its content. Stop its jobs, as nothing could reach them."""
    _end_everything(here, EndReason.DELETED, "the conversation was deleted")
    for job in here.tx.jobs.running_in(here.id):
        jobs.stop(here, job, "the conversation was deleted")
        audit.record(here, actor, "kill", audit.on_host(job.command, job.remote), job.id)
    audit.record(here, actor, "delete", "the conversation")
    here.tx.conversations.delete(here.row)
    here.emit("chat.conversation.deleted")


def close(here: Conversation, cause: Closed) -> None:
    """Note that the platform takes no posts here. Waits end only if the place is `Gone`."""
    row = here.row
    for message in here.tx.outbox.owed_in(here.id) if row.direct else ():
        if not message.sent_parts:
            admissions.ask_in_thread_instead(here, message)
    if isinstance(cause, Gone):
        row.gone, row.closed, row.closed_at = str(cause), None, None
        for message in here.tx.outbox.owed_in(here.id):
            message.outbox, message.failure = None, row.gone
        _end_everything(here, EndReason.DELETED, f"the chat is gone: {cause}")
    elif not (row.closed or row.gone):
        row.closed, row.closed_at = str(cause), here.now
        here.changed()


def reopen(here: Conversation) -> None:
    here.row.closed = here.row.closed_at = None
    here.trouble_is_over(Trouble.CLOSED)
    resume(here, "the place is open again", PauseReason.PLACE_CLOSED)
    here.changed()


def readdress(here: Conversation, address: str, channel: str | None = None) -> None:
    """Move the conversation to a new address.

    A message from that address may have come first and begun another conversation. That one is
    closed.
    """
    found = here.tx.conversations.at(here.row.platform, address)
    if found and found != here.id:
        other = lock(here.ctx, here.tx, found)
        other.row.address = other.id
        close(other, Gone("it is part of another conversation now"))
        here.tx.flush()
    here.row.address = address
    here.row.channel = channel or here.row.channel


def _end_everything(here: Conversation, reason: EndReason, why: str) -> str:
    """End every turn, wait, schedule and ask, and return a report of that for the thread."""
    open_waits, turns = waits.open_waits(here), turn_queue.unfinished(here)
    first = here.tx.schedules.open_in(here.id, _MOST_NAMED)
    named = [*schedules.not_begun(here), *first]
    unanswered = len(turn_queue.queued_messages(here))
    for turn in turns:
        turn_endings.cancel(here, turn)
    for wait in waits.open_waits(here):
        waits.end(here, wait, reason, why)
    more = schedules.cancel_all(here, reason, why) - len(first)
    asks.lapse_all(here, f"This has lapsed: {why}.")
    here.remove_buttons(lambda _, button: button.action.startswith("retry:"))
    here.changed()
    ended = {
        "Stopped the reply.": any(turn.claims for turn in turns),
        f"Stopped checking on {cards.subjects(open_waits)}.": bool(open_waits),
        f"Stopped {words.subjects(named)}{f' and {more:,} more' if more else ''}.": bool(named),
        f"{wording.counted(unanswered, 'message')} will get no answer.": bool(unanswered),
    }
    return " ".join(sentence for sentence, holds in ended.items() if holds)
