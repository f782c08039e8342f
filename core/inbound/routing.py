"""Which agents get a turn for a person's message."""

from collections.abc import Sequence

from core.errors import OverLimit
from core.inbound.caller import Caller
from core.model import agents, preferences
from core.model.conversation import Room
from core.parsing.replies import addressed, named
from core.turns import prompts, queue
from core.waits import check_ins


def give_turns(
    caller: Caller,
    text: str,
    files: Sequence[dict[str, str]] = (),
    *,
    aside: bool = False,
    steer: bool | None = None,
    agent_id: str | None = None,
) -> None:
    room = caller.room
    most = room.ctx.rules.max_queued_messages
    if len(queue.queued(room.tx, room.id)) >= most:
        raise OverLimit(f"{most} messages are waiting here already. Send this one again later.")
    if steer is None:
        steer = preferences.in_force(room.ctx, room.tx, room.conversation).steer
    about = {"text": text, "files": list(files), "message_number": caller.message_number}
    chosen = [agent_id] if agent_id else _named(room, text)
    if not chosen and aside:
        # No turn, but the agents will know what was said.
        noted = queue.enqueue(room, "person", caller.mandate(), started_at=room.now, **about)
        noted.prompt = room.ctx.secrets.redact(prompts.spoken(room, noted))
        queue.close(room, noted, "noted")
        return
    current = queue.running(room.tx, room.id)
    for name in chosen or [current.agent_id if steer and current else agents.lead(room)]:
        if agents.seat(room, name).muted:
            caller.tell(f"{name} is muted. Say {room.hint(f'checkin agent unmute {name}')} first.")
        else:
            queue.enqueue(room, "person", caller.mandate(name), steer=steer, **about)
    room.conversation.awaiting_answer = False
    check_ins.release(room)


def _named(room: Room, text: str) -> list[str]:
    """An agent that is not here yet joins when it is named with an @."""
    here = agents.present(room)
    absent = [name for name in room.ctx.agents if name not in (*here, room.ctx.built_in.id)]
    for name in named(text, absent) if absent else ():
        agents.seat(room, name).joined = True
        here.append(name)
        room.changed()
    return addressed(text, here) if len(here) > 1 else []
