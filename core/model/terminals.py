"""A session in somebody's terminal, as one of a conversation's agents."""

import shlex
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from core.model.conversation import Conversation
from core.ports.runner import Agent
from core.ports.terminal import PROGRAMS, Session
from storage.tables import Node, Turn

# A direct chat is used for everything else too, so it goes to a terminal only for this long.
_ANSWERS_FOR = 86400.0


@dataclass(frozen=True, slots=True)
class Link:
    """What `Participant.terminal` holds."""

    session: Session
    host: str  # of the node that can reach the terminal
    person_id: str
    to: str  # where it asked to report
    typed_key: str = ""  # names the latest prompt that was typed in the terminal
    typed_turn: int = 0  # stands for that prompt
    told_until: float = 0.0  # the session knows of the turns that had started by then
    copied_length: int | None = None  # the session's, when the participant's copy was made
    left_at: int = 0  # the last message before a person turned to another agent

    @property
    def resume_command(self) -> str:
        program, session = PROGRAMS[self.session.program], self.session
        return (
            f"cd {shlex.quote(session.folder)} && {program.command} {program.resume} {session.id}"
        )


def names(here: Conversation) -> list[str]:
    return [name for name, row in here.tx.participants.of(here.id).items() if row.terminal]


def link_of(here: Conversation, agent_id: str) -> Link | None:
    found = here.tx.participants.of(here.id).get(agent_id)
    if not (found and found.terminal):
        return None
    return replace(Link(**found.terminal), session=Session(**found.terminal["session"]))


def keep(here: Conversation, agent_id: str, link: Link) -> None:
    participant = here.tx.participants.get_or_add(here.id, agent_id)
    participant.terminal, participant.terminal_session = asdict(link), link.session.id


def change(here: Conversation, agent_id: str, **changes: Any) -> None:
    if link := link_of(here, agent_id):
        here.tx.participants.of(here.id)[agent_id].terminal = asdict(replace(link, **changes))


def agent(here: Conversation, agent_id: str) -> Agent | None:
    """The agent that carries on a terminal's session while the terminal is closed."""
    if (link := link_of(here, agent_id)) is None:
        return None
    session = link.session
    backend = PROGRAMS[session.program].backend
    return Agent(agent_id, backend, Path(session.folder), session.model, operators_only=True)


def leave(here: Conversation) -> None:
    """Messages go to the lead again, until a terminal's agent next speaks."""
    for name in names(here):
        change(here, name, left_at=here.row.last_message)


def last_speaker(here: Conversation) -> str | None:
    """The terminal's agent that a message which names nobody is an answer to."""
    last = here.tx.messages.latest_by_an_agent(here.id) if names(here) else None
    link = link_of(here, last.author_id or "") if last else None
    if not (last and link) or last.number <= link.left_at:
        return None
    return None if here.row.direct and here.now - last.created_at > _ANSWERS_FOR else last.author_id


def is_for_another_node(here: Conversation, turn: Turn) -> bool:
    link = link_of(here, turn.agent_id)
    if link is None or link.host == here.ctx.host or not here.ctx.db.shared:
        return False
    return any(node.host == link.host for node in here.tx.every(Node))
