"""Following, no longer following, and taking a wait over. None of them gives anybody a right."""

from collections.abc import Callable, Sequence

from core import wording
from core.actions import check_ins
from core.actions.common import acted
from core.actions.waits import require_open
from core.errors import NotAllowed, OverLimit, Refused
from core.jobs import reports
from core.model import agents, audit, followers, limits, people, turn_queue
from core.model.actor import Actor, ActorKind
from core.model.conversation import Conversation
from core.model.followers import Followed
from core.parsing.subjects import matching
from core.ports.probe import Probe
from core.schedules import lifecycle as schedules
from core.schedules import words
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import Cause
from storage.tables import Job, Schedule, Turn, Wait

_MOST_SEARCHED = 200


def find(here: Conversation, actor: Actor, subject: str) -> list[Followed]:
    """The work that the words name. With no words, all work in hand, or else all schedules."""
    open_waits = waits.open_waits(here)
    tied = {wait.job_id for wait in open_waits}
    work: list[Followed] = [*open_waits]
    work += [job for job in here.tx.jobs.running_in(here.id) if job.id not in tied]
    scheduled = here.tx.schedules.open_in(here.id, _MOST_SEARCHED)
    if not subject:
        return work or _requests_in_hand(here, actor) or list(scheduled)
    rows = {str(row.id): row for row in (*work, *scheduled)}
    texts = {key: _plain_subject(row) for key, row in rows.items()}
    commands = {w.id: _plain_subject(job) for w in open_waits if (job := here.find(Job, w.job_id))}
    keys = [subject] if subject in rows else matching(subject, texts) or matching(subject, commands)
    return [rows[key] for key in keys]


def follow(here: Conversation, actor: Actor, rows: Sequence[Followed]) -> str:
    who = actor.person_id
    for row in rows:
        _require_open(row)
        if who not in followers.of(row) and len(followers.of(row)) >= followers.MOST:
            subject = wording.shorten(_plain_subject(row), 200)
            raise OverLimit(f"{followers.MOST} people follow {subject} already.")
    acted(here, actor)
    for row in rows:
        if who not in followers.of(row):
            audit.record(here, actor, "follow", _plain_subject(row), str(row.id))
        _change(here, row, lambda ids: [*ids, who])
    return f"I will ping {followers.names(here, [who])} about {subjects(rows)}."


def unfollow(here: Conversation, actor: Actor, rows: Sequence[Followed]) -> str:
    who, name = actor.person_id, followers.names(here, [actor.person_id])
    if not (theirs := [row for row in rows if who in followers.of(row)]):
        return f"{name} is not pinged about {subjects(rows)} anyway."
    acted(here, actor)
    for row in theirs:
        drop(here, row, who)
        audit.record(here, actor, "unfollow", _plain_subject(row), str(row.id))
    said = f"I have stopped pinging {name} about {subjects(theirs)}."
    if left := dict.fromkeys(other for row in theirs for other in followers.of(row)):
        return f"{said} I still ping {followers.names(here, left)}."
    return f"{said} It goes on, and what comes of it is posted here with no ping."


def drop(here: Conversation, row: Followed, person_id: str) -> None:
    if person_id in followers.of(row):
        _change(here, row, lambda ids: [who for who in ids if who != person_id])


def take(here: Conversation, actor: Actor, rows: Sequence[Followed]) -> str:
    """Make the actor the owner of these waits.

    A job or a schedule keeps its owner, who may kill or change it, and the actor only follows it.
    So does a wait that the actor may not take, since whoever takes over counts on its pings.
    """
    wanted = [row for row in rows if isinstance(row, Wait) and row.requester_id != actor.person_id]
    taken: list[Wait] = []
    refusals: dict[str, None] = {}
    for wait in wanted:
        try:
            limits.require_below_wait_limit(here, actor.person_id, adding=len(taken) + 1)
            _require_right_to_watch(here, actor, wait)
            taken.append(wait)
        except Refused as refusal:
            if actor.kind == ActorKind.PROGRAM:  # It would take any answer for a success.
                raise
            refusals[wording.escape(str(refusal))] = None
    followed = follow(here, actor, rows)
    earlier = dict.fromkeys(w.requester_id for w in taken if w.requester_id in followers.of(w))
    for wait in taken:
        _hand_to(here, actor, wait)
    outcome = " ".join([*refusals, followed])
    if not taken:
        owned = (row for row in rows if isinstance(row, Job | Schedule))
        is_kept = any(row.requester_id != actor.person_id for row in owned)
        return f"{outcome} A job or a schedule keeps its owner." if is_kept else outcome
    still = f" I still ping {followers.names(here, earlier)} too." if earlier else ""
    said = f"{followers.names(here, [actor.person_id])} has taken over {subjects(taken)}.{still}"
    return f"{said} {outcome}" if refusals else said


ACTIONS = {"follow": follow, "unfollow": unfollow, "take": take}


def subjects(rows: Sequence[Followed]) -> str:
    return wording.shorten(", ".join(map(_subject, rows)), 1500)


def _hand_to(here: Conversation, actor: Actor, wait: Wait) -> None:
    """Change the wait's owner. It keeps only the rights that both owners have."""
    looks = [turn for turn in turn_queue.queued(here) if turn.wait_id == wait.id]
    rows: list[Wait | Turn] = [wait, *looks]
    for row in rows:
        following = followers.of(row)
        row.requester_id, row.operator = actor.person_id, row.operator and actor.operator
        followers.replace(row, [actor.person_id, *following])
    why = f"taken over by {people.name_of(here.tx, actor.person_id)}"
    here.tx.record(wait.id, wait.status, why, here.now)
    here.tx.signal("budgets")  # the old owner's budget may have paused it
    audit.record(here, actor, "take", wait.waiting_on, wait.id)
    waits.show_change(here, wait)


def _require_right_to_watch(here: Conversation, actor: Actor, wait: Wait) -> None:
    if wait.probe and wait.operator and not actor.operator:
        workdir = agents.agent(here, wait.agent_id).workdir
        try:
            here.ctx.prober.describe(Probe(**wait.probe), operator=False, workdir=workdir)
        except Refused:
            raise NotAllowed(
                f"Only an operator can take over the watch on {cards.plain_subject(wait)}."
            ) from None


def _change(here: Conversation, row: Followed, change: Callable[[list[str]], list[str]]) -> None:
    for each in _with_its_work(here, row):
        followers.replace(each, change(followers.of(each)))
        if isinstance(each, Wait):
            waits.show_change(here, each)
        elif isinstance(each, Schedule):
            schedules.announce(here, each)


def _with_its_work(here: Conversation, row: Followed) -> list[Followed]:
    """The row with its job, the turns that are about either, and what those turns started."""
    job = here.find(Job, row.job_id) if isinstance(row, Wait) else None
    found: list[Followed] = [row, job] if job else [row]
    ids = {each.id for each in found}
    for turn in turn_queue.unfinished(here):
        if ids & {turn.id, turn.wait_id, turn.job_id, turn.schedule_id}:
            found += [turn, *check_ins.jobs_of(here, turn)]
            found += [wait for wait in waits.open_waits(here) if wait.turn_id == turn.id]
    return found


def _requests_in_hand(here: Conversation, actor: Actor) -> list[Followed]:
    """The turns that have set no wait yet. Any wait that they set inherits their followers."""
    turns = [turn for turn in turn_queue.unfinished(here) if turn.id != actor.turn_id]
    return [turn for turn in turns if turn.cause not in (Cause.ESTIMATE, Cause.NUDGE)]


def _require_open(row: Followed) -> None:
    if isinstance(row, Wait):
        require_open(row)
    elif isinstance(row, Schedule) and not schedules.is_open(row):
        raise Refused("That is no longer scheduled.")


def _plain_subject(row: Followed) -> str:
    match row:
        case Wait():
            return row.waiting_on
        case Job():
            return f"the job {row.command}"
    return row.text


def _subject(row: Followed) -> str:
    match row:
        case Wait():
            return cards.subject(row)
        case Job():
            return reports.named(row)
        case Schedule():
            return words.subject(row)
    return "the work in hand"
