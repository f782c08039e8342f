"""From the names in a request to the people whom a reminder may ping."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.errors import NotAllowed, OverLimit, Refused
from core.model import followers, people
from core.model.context import Context
from core.parsing.recipients import GROUP, ME, US
from core.ports.bridge import Mentioned
from storage.tables import ConversationRow
from storage.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Audience:
    person_ids: Sequence[str]
    is_open: bool = False  # "remind us": anybody here may add themselves


@dataclass(frozen=True, slots=True)
class Directory:
    """Who can be named in one place."""

    ctx: Context
    tx: Transaction
    asker_id: str
    row: ConversationRow | None  # None in a channel, before a thread is opened
    mentioned: Sequence[Mentioned] = ()  # by the message at hand

    @property
    def platform(self) -> str:
        return self.row.platform if self.row else people.platform_of(self.asker_id)

    def names(self) -> list[str]:
        known = (n for person in self.tx.people.on(self.platform) for n in people.names_of(person))
        return [*(mention.typed for mention in self.mentioned), *known]

    def audience(self, names: Iterable[str]) -> Audience:
        """Raises `Refused` for the first name that is not that of one person who is let in."""
        found, is_open = [], False
        for name in map(str.strip, names):
            is_open |= bool(US.fullmatch(name))
            found += (
                [self.asker_id] if ME.fullmatch(name) or US.fullmatch(name) else self._find(name)
            )
        found = list(dict.fromkeys(found))
        if len(found) > followers.MOST:
            raise OverLimit(f"A reminder can ping {followers.MOST} people at the most.")
        others = [who for who in found if who != self.asker_id]
        if others and self.row and self.row.direct:
            raise Refused(
                f"{people.name_of(self.tx, others[0])} cannot see this chat, so I set no reminder. "
                "Ask me in a channel that you both are in."
            )
        return Audience(found, is_open)

    def _find(self, name: str) -> list[str]:
        """A mention is exact, and two people of one name can be mentioned in one message."""
        mentions = [each for each in self.mentioned if each.typed.casefold() == name.casefold()]
        if any(mention.person is None for mention in mentions):
            raise _not_a_person(name)
        senders = [mention.person for mention in mentions if mention.person]
        found = [f"{self.platform}:{sender.id}" for sender in senders] or [self._known_as(name)]
        # Those who are let in were met as the message came.
        if not all(self.tx.people.get(who) and self._admits(who) for who in found):
            raise NotAllowed(f"{name} is not let in to use this bot, so I set no reminder.")
        return found

    def _known_as(self, name: str) -> str:
        if GROUP.fullmatch(name):
            raise _not_a_person(name)
        known = self.tx.people.on(self.platform)
        members = self.tx.people.members_of(self.row.id) if self.row else ()
        likely = people.likeliest(known, name, lambda p: self._admits(p.id), lambda p: p in members)
        if not likely:
            raise Refused(
                f"I do not know who {name} is, so I set no reminder. Name a person who is let in, "
                "with a mention. If that was one, they have to write to me once first."
            )
        if len(likely) > 1:
            listed = ", ".join(f"{person.name} ({person.id})" for person in likely[:5])
            raise Refused(f"{name} could be {listed}. Use a mention to say which.")
        return likely[0].id

    def _admits(self, person_id: str) -> bool:
        return self.ctx.access.admits(self.tx, person_id)


def meet_mentioned(
    ctx: Context, tx: Transaction, platform: str, mentioned: Iterable[Mentioned]
) -> None:
    """Store the mentioned people who are let in, so they can be named before they ever write."""
    for sender in filter(None, (mention.person for mention in mentioned)):
        person_id = f"{platform}:{sender.id}"
        if known := tx.people.get(person_id):
            # A mention says less than a message does, so it changes nothing that decides rights.
            known.name, known.handle = known.name or sender.name, sender.handle or known.handle
        elif ctx.access.admits(tx, person_id, external=sender.external):
            people.meet(tx, platform, sender)


def _not_a_person(name: str) -> Refused:
    return Refused(
        f"I remind only people, never a group or a bot, so I set no reminder for {name}. Name each "
        "person, or say “remind us” for a reminder that anybody here can join."
    )
