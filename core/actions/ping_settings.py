"""A person's quiet hours, and what happens when nobody reacts to trouble."""

from core import wording
from core.errors import Refused
from core.model import audit, people, pings
from core.model.actor import Actor
from core.model.context import Context
from core.model.pings import PingReason
from core.model.views import Preferences
from core.parsing.durations import say_duration
from core.parsing.ping_settings import QuietRange
from core.parsing.times import NeedsZone
from storage.tables import Person, QuietHours
from storage.transaction import Transaction


def set_quiet_hours(ctx: Context, tx: Transaction, actor: Actor, hours: QuietRange | None) -> str:
    """Set or clear the actor's own quiet hours. Raises `NeedsZone`."""
    person = tx.people.get_or_add(actor.person_id)
    if hours and person.zone is None:
        raise NeedsZone
    person.quiet_hours = (
        QuietHours(start=hours.start, end=hours.end, everything=hours.everything) if hours else None
    )
    move_digest(ctx, tx, person)
    tx.emit("preferences.changed", {}, ctx.clock.now())
    span = f"{hours.start}-{hours.end}{' all' if hours.everything else ''}" if hours else "off"
    audit.record_global(ctx, tx, actor, "settings", f"quiet hours {span}", person.id)
    return describe_quiet_hours(person)


def move_digest(ctx: Context, tx: Transaction, person: Person) -> None:
    """Move the held pings to the new end of the quiet hours, after a change of hours or zone."""
    now = ctx.clock.now()
    tx.lock_all({ping.conversation_id for ping in tx.pending_pings.held_for(person.id)})
    for ping in tx.pending_pings.held_for(person.id):
        ping.due_at = pings.quiet_until(person, PingReason.GOOD_NEWS, now) or now
        tx.signal("timers")


def describe_quiet_hours(person: Person) -> str:
    if not (hours := person.quiet_hours):
        return "You have no quiet hours. To set them: `/checkin quiet 22:00-7:00`."
    zone = wording.escape(person.zone or "UTC")
    span = f"Your quiet hours are {hours['start']} to {hours['end']} ({zone})."
    if hours["everything"]:
        return f"{span} Every ping waits until they end, even for a failure or a reminder."
    return (
        f"{span} Good news is posted at once, and its ping waits until they end. Failures, "
        f"questions and reminders still ping, unless you set `{hours['start']}-{hours['end']} all`."
    )


def require_sound_escalation(ctx: Context, tx: Transaction, chosen: Preferences) -> None:
    shortest = ctx.rules.check_in_min_delay
    if 0 < chosen.escalate_after < shortest:
        raise Refused(f"I can ping again after {say_duration(shortest)} at the soonest.")
    if chosen.escalate_to and not ctx.access.admits(tx, chosen.escalate_to):
        name = people.name_of(tx, chosen.escalate_to)
        raise Refused(f"{name} is not let in, and so cannot be pinged.")


def describe_escalation(tx: Transaction, chosen: Preferences) -> str:
    after = say_duration(chosen.escalate_after)
    steps = []
    if chosen.escalate_repeats:
        often = f", {chosen.escalate_repeats} times" if chosen.escalate_repeats > 1 else ""
        steps.append(f"I ping again after {after}{often}")
    if chosen.escalate_to:
        name = wording.escape(people.name_of(tx, chosen.escalate_to))
        steps.append(f"I ping {name} {after} later")
    if not (chosen.escalate_after and steps):
        return "Escalation is off: trouble pings once. To set it: `/checkin escalate after 10m`."
    return (
        f"If nobody reacts to a failure, a question or an approval, {'. Then '.join(steps)}. "
        "Pressing Got it, or writing in the thread, ends that."
    )
