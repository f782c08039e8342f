from collections.abc import Collection, Sequence
from functools import cached_property

from sqlalchemy import bindparam
from sqlmodel import col, select

from storage.loaded import CONVERSATION_IDS, subset
from storage.queries.base import Queries
from storage.tables import Member, Person

_BY_IDS = select(Person).where(col(Person.id).in_(bindparam("ids")))
_IN_ORDER = select(Person).order_by(col(Person.id))
_MEMBERS = subset(Member, col(Member.conversation_id).in_(CONVERSATION_IDS))


class People(Queries):
    """Every ping needs a name, so a transaction reads each person only once."""

    @cached_property
    def _read(self) -> dict[str, Person | None]:
        return {}

    def prefetch(self, ids: Collection[str]) -> None:
        if missing := [key for key in ids if key not in self._read]:
            self._read.update(dict.fromkeys(missing))
            self._read.update({row.id: row for row in self._tx.all(_BY_IDS, ids=missing)})

    def get(self, person_id: str) -> Person | None:
        self.prefetch([person_id])
        return self._read[person_id]

    def get_or_add(self, person_id: str) -> Person:
        person = self._read[person_id] = self.get(person_id) or self._tx.add(Person(id=person_id))
        return person

    def members_of(self, conversation_id: str) -> Sequence[Person]:
        members = self._tx.loaded.of_conversation(_MEMBERS, conversation_id)
        ids = sorted(member.person_id for member in members)
        self.prefetch(ids)
        return [person for key in ids if (person := self._read[key])]

    def on(self, platform: str) -> Sequence[Person]:
        theirs = col(Person.id).startswith(f"{platform}:", autoescape=True)
        return self._tx.all(_IN_ORDER.where(theirs))

    def paired(self) -> Sequence[Person]:
        return self._tx.all(_IN_ORDER.where(col(Person.role).is_not(None)))

    def pairing(self, now: float) -> Sequence[Person]:
        """The strangers who hold a code."""
        expiry = col(Person.pairing_expires_at)
        return self._tx.all(select(Person).where(expiry > now).order_by(expiry))

    def lock_by_code(self, code: str) -> Person | None:
        return self._tx.first(select(Person).where(Person.pairing_code == code).with_for_update())
