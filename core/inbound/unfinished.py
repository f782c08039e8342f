"""Keeping a request that lacks a time or a zone, until the person has answered."""

from dataclasses import asdict

from core.inbound.caller import Caller
from core.model import asks
from core.model.recipients import Audience
from core.schedules import words
from storage.states import AskKind
from storage.tables import Ask


def ask_for_zone(caller: Caller, request: str, audience: Audience | None = None) -> None:
    here = caller.here
    question = (
        f"Which time zone are you in? Name a city, such as {here.hint('Berlin')}, "
        "and I will remember it."
    )
    asks.ask(here, AskKind.ZONE, caller.person.id, question, text=request, call=_stored(audience))


def ask_for_time(caller: Caller, text: str, audience: Audience | None) -> None:
    here = caller.here
    whom = words.whom(here, audience.person_ids, caller.person.id) if audience else "you"
    question = f"When should I remind {whom}? Such as {here.hint('in 20 minutes')}."
    asks.ask(here, AskKind.WHEN, caller.person.id, question, text=text, call=_stored(audience))


def audience_of(asked: Ask) -> Audience | None:
    return Audience(**asked.call) if asked.call else None


def _stored(audience: Audience | None) -> dict[str, object] | None:
    return asdict(audience) if audience else None
