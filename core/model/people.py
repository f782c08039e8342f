"""Who may do what. A person's id is `platform:id`."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from core.ports.bridge import Sender
from storage.tables import Person, Role
from storage.transaction import Transaction

# Whoever holds the terminal, the API token or a signed-in device.
OWNER_PLATFORM = "web"
OWNER = Sender("owner", "Owner")
OWNER_ID = f"{OWNER_PLATFORM}:{OWNER.id}"


@dataclass(frozen=True, slots=True)
class Access:
    allowed: Sequence[str] = ()
    operators: Sequence[str] = ()

    def role(self, tx: Transaction, person_id: str) -> Role | None:
        names = {person_id, f"{platform_of(person_id)}:*"}
        if person_id == OWNER_ID or not names.isdisjoint(self.operators):
            return "operator"
        person = tx.get(Person, person_id)
        if person and person.role:
            return person.role
        return None if names.isdisjoint(self.allowed) else "member"

    def known_operators(self, tx: Transaction) -> list[str]:
        """Those that can be named: configured ones first, then paired ones."""
        paired = tx.all(select(Person.id).where(Person.role == "operator").order_by(col(Person.id)))
        return [who for who in dict.fromkeys([*self.operators, *paired]) if not who.endswith(":*")]


def platform_of(person_id: str) -> str:
    return person_id.partition(":")[0]


def meet(tx: Transaction, platform: str, sender: Sender) -> Person:
    """The person's row, with what their platform says of them now."""
    person_id = f"{platform}:{sender.id}"
    person = tx.get(Person, person_id) or tx.add(Person(id=person_id))
    person.name = sender.name or person.name
    if sender.zone and not person.zone_chosen:
        person.zone = sender.zone
    return person


def name_of(tx: Transaction, person_id: str) -> str:
    person = tx.get(Person, person_id)
    return person.name if person and person.name else person_id.partition(":")[2]


def zone_of(tx: Transaction, person_id: str) -> str | None:
    person = tx.get(Person, person_id)
    return person.zone if person else None
