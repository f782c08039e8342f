"""What a reply does: what is posted, who is pinged, and what becomes of the wait."""

from dataclasses import dataclass
from typing import Any

from sqlmodel import col, false, select

from core.jobs import records
from core.model import agents
from core.model.conversation import Room
from core.parsing.replies import Reply, State, addressed, named, read_reply
from core.turns import outcomes, queue
from core.turns.queue import EVERYTHING, Mandate
from core.waits import arming, cards, check_ins, limits
from storage.tables import CheckIn, Message, Step, Turn

_NEEDS_A_PERSON = (State.NEEDS_ANSWER, State.BLOCKED)
_FINAL = (State.DONE, *_NEEDS_A_PERSON)


@dataclass(slots=True)
class _Verdict:
    ping: bool = False
    at_limit: bool = False  # the agent would have gone on waiting, and may not
    label: str = ""


def settle(room: Room, turn: Turn, text: str) -> None:
    reply = read_reply(text)
    if reply.silent:
        reply = Reply("", None, silent=True, promises=False)
    turn.reply = room.ctx.secrets.redact(text)
    outcomes.close(room, turn, "done")
    if turn.cause != "estimate":
        woken = turn.cause != "person" and bool(turn.check_in_id or turn.job_id)
        verdict = (_after_a_look if woken else _after_a_request)(room, turn, reply)
        _post(room, turn, reply, verdict)
        _pass_on(room, turn, reply)
    outcomes.show_cards(room)
    room.emit("message_complete", turn_id=turn.id, agent_id=turn.agent_id, state=reply.state)


def _after_a_request(room: Room, turn: Turn, reply: Reply) -> _Verdict:
    verdict = _Verdict(ping=reply.state in _NEEDS_A_PERSON, at_limit=turn.met_limit)
    if reply.state == State.DONE and turn.cause == "person":
        verdict.label = _end_earlier_waits(room, turn)
    promised = reply.state == State.WAITING or (reply.promises and reply.state != State.CONTINUING)
    if not promised or reply.state == State.NEEDS_ANSWER:
        return verdict
    if check_ins.held_by(room, turn.agent_id) or _will_speak_again(room, turn):
        return verdict
    if arming.may_back_up(room, turn, reply.text):
        verdict.at_limit |= not arming.back_up(room, turn, None)
    elif turn.stops:
        verdict.label = "No check-in is set: I was told to stop checking"
    return verdict


def _after_a_look(room: Room, turn: Turn, reply: Reply) -> _Verdict:
    """For a turn that a check-in, a job or a watch woke."""
    own = check_ins.find(room, turn.check_in_id)
    if own and own.status == "ended":  # meanwhile, and whatever ended it has told the person
        return _Verdict(ping=own.ended_why == check_ins.CANCELLED_BY_AGENT)
    armed = [w for w in check_ins.held_by(room, turn.agent_id) if w.turn_id == turn.id]
    if reply.state in _FINAL:
        if own and (own.status == "looking" or reply.state == State.DONE):
            check_ins.end(room, own, f"the agent said {reply.state}")
        return _Verdict(ping=True, at_limit=_out_of_check_ins(room, turn, reply))
    if reply.state == State.CONTINUING and not turn.stops:
        return _Verdict()
    if armed or (own and own.status != "looking") or _will_speak_again(room, turn):
        if own and own.status == "looking":
            _hand_over(room, own, armed)
        return _Verdict()
    wanted = arming.may_back_up(room, turn, reply.text)
    if wanted and arming.back_up(room, turn, own):
        return _Verdict()
    if own:
        check_ins.end(room, own, "no further check-in is allowed")
    return _Verdict(ping=not wanted, at_limit=wanted)


def _hand_over(room: Room, own: CheckIn, armed: list[CheckIn]) -> None:
    """The agent waits on under another name, and the card in the thread goes with it."""
    if armed and armed[0].card_number is None:
        heir = armed[0]
        heir.card_number, own.card_number = own.card_number, None
        heir.job_id, heir.looks = heir.job_id or own.job_id, own.looks
        cards.refresh(room, heir)
        # So that after an outage its statuses collapse into the heir's.
        owed = select(Message).where(
            Message.conversation_id == room.id, col(Message.outbox).is_not(None)
        )
        for status in room.tx.all(owed.where(Message.subject_id == own.id)):
            status.subject_id = heir.id
    check_ins.end(room, own, "the agent waits on something else")


def _will_speak_again(room: Room, turn: Turn) -> bool:
    """Whether the turn made a schedule, or started a job whose exit is the next thing said."""
    scheduled = (Step.turn_id == turn.id, Step.tool == "create_schedule", Step.failed == false())
    if room.tx.count(Step, *scheduled):
        return True
    ended = {job.id for job in records.started_in(room, turn.id) if job.ended_at is not None}
    return any(t.cause == "job" and t.job_id in ended for t in queue.queued(room.tx, room.id))


def _out_of_check_ins(room: Room, turn: Turn, reply: Reply) -> bool:
    asking = reply.state == State.NEEDS_ANSWER and turn.cause == "check_in"
    return asking and limits.check_ins_left(room, turn.agent_id) <= 0


def _end_earlier_waits(room: Room, turn: Turn) -> str:
    earlier = [
        wait
        for wait in check_ins.held_by(room, turn.agent_id)
        if wait.requester_id == turn.requester_id
        and wait.turn_id != turn.id
        and not (wait.job_id or wait.probe)
    ]
    for wait in earlier:
        check_ins.end(room, wait, "the agent said done")
    return f"Stopped checking on {', '.join(map(cards.subject, earlier))}" if earlier else ""


def _post(room: Room, turn: Turn, reply: Reply, verdict: _Verdict) -> None:
    ping = [turn.requester_id] if verdict.ping else []
    knows_of_limit = turn.requester_id in room.conversation.told_of_limit
    if verdict.at_limit and ping:
        ping = limits.first_ping(room, turn.requester_id)
    if reply.state == State.NEEDS_ANSWER:
        room.conversation.awaiting_answer = True
    if not reply.text.strip() and outcomes.post_news(room, turn, ping=bool(ping)):
        pass  # an exit or a finding is posted whatever the agent makes of it
    elif not reply.silent:
        _post_reply(room, turn, reply, verdict, ping)
    elif ping and (own := check_ins.find(room, turn.check_in_id)):
        room.post("notice", f"The wait on {cards.subject(own)} is over.", ping=ping)
    elif turn.cause == "person" and not turn.reply.strip():
        room.post("notice", "The agent ended its turn without a word.", turn_id=turn.id)
    if verdict.at_limit and not knows_of_limit:
        limit = limits.check_in_limit(room, turn.agent_id)
        text = f"I have reached {limit}, and will set no more unless you send a message."
        limits.notify(room, turn.requester_id, text)


def _post_reply(room: Room, turn: Turn, reply: Reply, verdict: _Verdict, ping: list[str]) -> None:
    members = {person.name: person.id for person in room.members() if person.name}
    ping = [*ping, *(members[name] for name in named(reply.text, members))]
    waits = check_ins.held_by(room, turn.agent_id)
    carried = next((wait for wait in waits if wait.turn_id == turn.id), None)
    over = reply.state == State.WAITING and not waits and (turn.stops or verdict.at_limit)
    routine = turn.cause == "check_in" and not ping and reply.state not in _FINAL
    late = room.late_label(turn.due_at, turn.requester_id) if turn.cause != "person" else ""
    columns: dict[str, Any] = {
        "kind": "status" if routine else "reply",
        "ping": ping,
        "state": None if over else reply.state,
        "label": " · ".join(filter(None, [late, verdict.label])),
        "turn_id": turn.id,
    }
    if carried and len(reply.text) <= cards.LONGEST_CARRIER:
        cards.post(room, carried, reply.text, **columns)
        return
    byline = agents.byline(room, turn.agent_id)
    room.post(text=reply.text, subject_id=turn.check_in_id, **columns, **byline)
    if carried:
        cards.retire(room, carried)  # so that it is shown again, below the reply


def _pass_on(room: Room, turn: Turn, reply: Reply) -> None:
    mandate = Mandate.of(turn)
    own = check_ins.find(room, turn.check_in_id)
    if reply.state == State.CONTINUING and EVERYTHING not in turn.stops:
        if own and own.status == "looking":
            check_ins.wake(room, own, "continuing", "the agent is continuing", stops=turn.stops)
        else:
            queue.enqueue(
                room,
                "continuing",
                mandate,
                text=turn.text,
                check_in_id=own.id if own and own.status != "ended" else None,
                job_id=turn.job_id if turn.cause != "person" else None,
                stops=turn.stops,
            )
    others = [a for a in agents.present(room) if a != turn.agent_id]
    for agent_id in addressed(reply.text, others) if others else ():
        if not agents.seat(room, agent_id).muted:
            theirs = Mandate(agent_id, turn.requester_id, turn.operator)
            text = f"{turn.agent_id} says: {reply.text}"
            queue.enqueue(room, "handoff", theirs, text=text, stops=turn.stops)
