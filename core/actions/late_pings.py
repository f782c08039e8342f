"""Sending the pings that come after their message: escalations, and the digest of quiet hours."""

from collections import defaultdict
from collections.abc import Sequence

from core import wording
from core.actions import direct_chats
from core.model import followers, people, pings, preferences, to_view
from core.model.context import Context
from core.model.conversation import Conversation, lock
from core.model.pings import PingReason
from core.parsing.durations import say_duration
from storage.queries import pending_pings
from storage.states import PingKind
from storage.tables import Message, PendingPing
from storage.transaction import Transaction

_MOST_LISTED = 20

_Held = tuple[Conversation, Message]


def send_due(ctx: Context, tx: Transaction) -> int:
    """Send the pings that are due, and return how many there were."""
    due = pending_pings.DUE.lock_due(tx, ctx.clock.now())
    escalations: dict[tuple[str, int], list[PendingPing]] = defaultdict(list)
    for row, ping in due:
        if ping.kind != PingKind.HELD:
            escalations[row.id, ping.message_number].append(ping)
    for person_id in dict.fromkeys(p.person_id for _, p in due if p.kind == PingKind.HELD):
        _send_digest(ctx, tx, person_id)
    for (conversation_id, _), together in escalations.items():
        _escalate(lock(ctx, tx, conversation_id), together)
    return len(due)


def _escalate(here: Conversation, due: Sequence[PendingPing]) -> None:
    """Send the due steps of one escalation.

    After downtime several steps are due at once, and they go out as one message.
    """
    here.tx.pending_pings.delete(due)
    message = here.message(due[0].message_number)
    is_on = preferences.in_force(here.ctx, here.tx, here.row).escalate_after
    if not (message and is_on) or here.row.archived or here.row.gone:
        return
    waited = say_duration(here.now - message.created_at)
    text = f"🔔 Nobody has reacted to this for {waited}:\n\n> {_summary(message)}"
    ping, missed = [], []
    for pending in (pending for pending in due if _should_send(here, pending)):
        if pending.kind == PingKind.AGAIN or _can_read(here, pending.person_id):
            ping.append(pending.person_id)
        elif direct := direct_chats.lock(here.ctx, here.tx, pending.person_id):
            _post_escalation(
                here, direct, f"{text}\n\n{_title(here)}", [pending.person_id], message
            )
        else:
            missed.append(pending.person_id)
    if missed:
        text += f"\n\nI cannot reach {followers.names(here, missed)}, who must write to me first."
    if ping or missed:
        _post_escalation(here, here, text, ping, message)


def _should_send(here: Conversation, pending: PendingPing) -> bool:
    """Whether to send this later ping.

    A repeat is not sent to somebody whose quiet hours hold everything, because the first ping is
    still waiting in their digest.
    """
    asleep = pings.quiet_until(here.tx.people.get(pending.person_id), PingReason.OTHER, here.now)
    return not (here.was_removed(pending.person_id) or (asleep and pending.kind == PingKind.AGAIN))


def _post_escalation(
    here: Conversation, to: Conversation, text: str, ping: list[str], about: Message
) -> None:
    more_to_come = any(p.kind != PingKind.HELD for p in here.tx.pending_pings.of(here.id))
    buttons = [here.got_it_button] if more_to_come else []
    to.notice(
        text, ping=ping, reason=PingReason.OTHER, buttons=buttons, subject_id=about.subject_id
    )


def _send_digest(ctx: Context, tx: Transaction, person_id: str) -> None:
    tx.lock_all({ping.conversation_id for ping in tx.pending_pings.held_for(person_id)})
    due = [ping for ping in tx.pending_pings.held_for(person_id) if ping.due_at <= ctx.clock.now()]
    tx.pending_pings.delete(due)
    by_channel: dict[tuple[str, str], list[_Held]] = defaultdict(list)
    for ping in due:
        here = lock(ctx, tx, ping.conversation_id)
        message = here.message(ping.message_number)
        if message and not (here.row.gone or here.was_removed(person_id)):
            channel = here.row.channel if here.bridged else ""  # one person has the whole page
            by_channel[here.row.platform, channel].append((here, message))
    groups = list(by_channel.values())
    # News of one channel is never shown in another, whose people may not be meant to see it.
    if len(groups) > 1 and (direct := direct_chats.lock(ctx, tx, person_id)):
        _post_digest(direct, person_id, [held for group in groups for held in group])
    else:
        for group in groups:
            _post_digest(group[-1][0], person_id, group)


def _post_digest(to: Conversation, person_id: str, held: Sequence[_Held]) -> None:
    lines = [
        f"- {to.moment(message.created_at, person_id)}: {_summary(message)}"
        + ("" if here.id == to.id else f" ({_title(here)})")
        for here, message in held[:_MOST_LISTED]
    ]
    if len(held) > _MOST_LISTED:
        lines.append(f"- …and {len(held) - _MOST_LISTED} more")
    text = "During your quiet hours:\n\n" + "\n".join(lines)
    to.notice(text, ping=[person_id], reason=PingReason.OTHER)


def _can_read(here: Conversation, person_id: str) -> bool:
    """Whether the person can see this conversation. The owner sees all of them on the page."""
    is_there = people.platform_of(person_id) == here.row.platform and not here.row.direct
    is_member = any(person.id == person_id for person in here.members())
    return is_there or is_member or person_id == people.OWNER_ID


def _summary(message: Message) -> str:
    glance = to_view.glance(message)
    lines = (line.strip() for line in (glance.summary if glance else message.text).splitlines())
    first = next((line for line in lines if line and not line.startswith(("#", "```"))), "")
    mark = {"done": "✅ ", "failed": "❌ "}.get(message.state or "", "")
    return ("" if first.startswith(("✅", "❌", "⚠️")) else mark) + wording.shorten(first, 300)


def _title(here: Conversation) -> str:
    return f"in “{wording.escape(wording.shorten(here.row.title, 80))}”"
