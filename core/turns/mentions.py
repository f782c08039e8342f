"""Whom an agent pings by writing `@Name`."""

from collections import Counter

from core.model.conversation import Conversation
from core.parsing.names import named
from storage.states import Cause
from storage.tables import Person, Turn

_MOST_MESSAGES_SEARCHED = 200


def pinged_by(here: Conversation, turn: Turn, reply: str) -> list[str]:
    if "@" not in reply:
        return []
    people = [*_mentioned_by_people(here, turn), *here.members()]
    ids = {person.name: person.id for person in people if person.name}
    return [ids[name] for name in named(reply, ids)]


def _mentioned_by_people(here: Conversation, turn: Turn) -> list[Person]:
    """Those who are let in and were mentioned since the request, as in "ping @Ben instead".

    Only a person's words count, so a log or a page cannot have the agent wake somebody else.
    """
    if here.row.direct:
        return []
    request = (here.tx.get(Turn, turn.request_id) if turn.request_id else None) or turn
    since = here.tx.turns.said_since(here.id, request.id, _MOST_MESSAGES_SEARCHED)
    said = "\n".join(each.text for each in (request, *since) if each.cause == Cause.PERSON)
    likely = [
        person
        for person in here.tx.people.on(here.row.platform)
        if f"@{person.name}" in said and here.ctx.access.admits(here.tx, person.id)
    ]
    namesakes = Counter(person.name for person in likely)
    mentioned = named(said, namesakes)
    return [p for p in likely if p.name in mentioned and namesakes[p.name] == 1]
