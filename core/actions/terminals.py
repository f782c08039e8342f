"""Linking a terminal's session to a conversation, and the turns that its user types there."""

import itertools
import re
from pathlib import Path

from core import wording
from core.actions.common import acted
from core.model import agents, people, terminals, turn_queue
from core.model.actor import Actor, ActorKind, Delegation
from core.model.conversation import Conversation
from core.model.terminals import Link
from core.ports.terminal import PROGRAMS, Session
from storage.states import Cause, MessageKind, TurnStatus
from storage.tables import Turn

_MOST_NAME_CHARS = 40


def link(here: Conversation, session: Session, person_id: str, to: str) -> str:
    """Make the session an agent here, and return its name."""
    program, folder = PROGRAMS[session.program], Path(session.folder).name
    stem = "-".join(re.findall(r"\w+", f"{program.command} {folder}".lower()))[:_MOST_NAME_CHARS]
    taken = {*here.ctx.agents, *here.tx.participants.of(here.id)}
    numbered = (stem if n == 1 else f"{stem}-{n}" for n in itertools.count(1))
    name = next(name for name in numbered if name not in taken)
    terminals.keep(here, name, Link(session, here.ctx.host, person_id, to, told_until=here.now))
    if not here.row.title:
        here.set_title(f"{program.title} in {folder}")
    here.post(
        MessageKind.NOTICE,
        f"{program.title}, in a terminal in {wording.code(session.folder, 200)}, reports here. "
        "Your replies reach it, whether the terminal is open or closed.",
        author=agents.author(here, name),
    )
    return name


def typed_turn(here: Conversation, agent_id: str, link: Link, key: str, text: str) -> Turn:
    """The turn that stands for a prompt typed in the terminal. It is never queued or run.

    Whatever the agent sets going belongs to it, as it would to a message in chat.
    """
    if link.typed_key == key and (known := here.tx.get(Turn, link.typed_turn)):
        return known
    name = people.name_of(here.tx, link.person_id)
    acted(here, Actor(ActorKind.PERSON, link.person_id, name, operator=True))
    delegation = Delegation(agent_id, link.person_id, operator=True)
    turn = turn_queue.enqueue(here, Cause.PERSON, delegation, text=text)
    turn.started_at, turn.routine = here.now, True  # the session has its own record of it
    turn_queue.close(here, turn, TurnStatus.NOTED)
    terminals.change(here, agent_id, typed_key=key, typed_turn=turn.id)
    return turn
