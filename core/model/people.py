"""Who may do what. A person's id is `platform:id`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from core.errors import NotFound, Refused
from core.ports.bridge import Sender
from storage.tables import Person, Role, Turn
from storage.transaction import Transaction

# Whoever holds the terminal, the API token or a signed-in device.
OWNER_PLATFORM = "web"
OWNER = Sender("owner", "Owner")
OWNER_ID = f"{OWNER_PLATFORM}:{OWNER.id}"


@dataclass(frozen=True, slots=True)
class Access:
    allowed: Sequence[str] = ()
    operators: Sequence[str] = ()

    def role(self, tx: Transaction, person_id: str, *, external: bool = False) -> Role | None:
        if person_id == OWNER_ID:
            return "operator"
        person, names = tx.people.get(person_id), {person_id}
        if not (external or (person and person.external)):
            names.add(f"{platform_of(person_id)}:*")
        if not names.isdisjoint(self.operators):
            return "operator"
        if person and person.role:
            return person.role
        return None if names.isdisjoint(self.allowed) else "member"

    def admits(self, tx: Transaction, person_id: str, *, external: bool = False) -> bool:
        return self.role(tx, person_id, external=external) is not None

    def without_handle(self, tx: Transaction, platform: str) -> list[str]:
        """The people who are let in, and whose handle the platform has not yet told us about."""
        handles = {person.id: person.handle for person in tx.people.on(platform)}
        listed = [who for who in (*self.operators, *self.allowed) if not who.endswith(":*")]
        return [
            who
            for who in dict.fromkeys([*listed, *handles])
            if platform_of(who) == platform and handles.get(who) is None and self.admits(tx, who)
        ]

    def known_operators(self, tx: Transaction) -> list[str]:
        """The operators' ids, without wildcards. Those in the settings come before paired ones."""
        paired = [person.id for person in tx.people.paired() if person.role == "operator"]
        return [who for who in dict.fromkeys([*self.operators, *paired]) if not who.endswith(":*")]


def platform_of(person_id: str) -> str:
    return person_id.partition(":")[0]


def meet(tx: Transaction, platform: str, sender: Sender) -> Person:
    """The person's row, with what their platform says of them now."""
    person_id = f"{platform}:{sender.id}"
    person = tx.people.get_or_add(person_id)
    person.name = sender.name or person.name
    person.external, person.handle = sender.external, sender.handle
    note_zone(person, sender.zone)
    return person


def note_zone(person: Person, zone: str | None) -> None:
    """Where a profile or a device says that they are. A zone that they chose stands."""
    if zone and not person.zone_chosen:
        person.zone = zone


def name_of(tx: Transaction, person_id: str) -> str:
    person = tx.people.get(person_id)
    return person.name if person and person.name else person_id.partition(":")[2]


def names_of(person: Person) -> list[str]:
    return list(filter(None, [person.name, *person.name.split()[:1], person.handle]))


def likeliest(
    among: Iterable[Person], words: str, *hints: Callable[[Person], bool]
) -> list[Person]:
    """The people with this id, name, first name or handle.

    If several match, each hint in turn narrows them down, unless it would leave nobody.
    """
    wanted = _plain(words)
    found = [person for person in among if wanted in map(_plain, [person.id, *names_of(person)])]

    def has_handle(person: Person) -> bool:
        return words.lstrip().startswith("@") and _plain(person.handle or "") == wanted

    for hint in (has_handle, *hints):
        found = list(filter(hint, found)) or found
    return sorted(found, key=lambda person: person.id)


def matching(tx: Transaction, words: str, *hints: Callable[[Person], bool]) -> list[str]:
    """The ids of the likeliest on all platforms. A whole name comes before a first name."""
    found = likeliest(tx.every(Person), words, *hints, lambda p: _plain(p.name) == _plain(words))
    return [person.id for person in found]


def identify(access: Access, tx: Transaction, words: str, platform: str = "") -> str:
    """The id of the one person that an id or a name stands for, first of all on `platform`."""
    typed = words.strip()
    found = matching(
        tx, typed, lambda p: access.admits(tx, p.id), lambda p: platform_of(p.id) == platform
    )
    if len(found) > 1:
        raise Refused(f"Several people are called {typed}. Say which: {', '.join(found)}.")
    if not found and (typed.endswith("*") or ":" not in typed or not access.admits(tx, typed)):
        raise NotFound(f"I know nobody called {typed}. Give a name, or an id such as slack:U1.")
    return found[0] if found else typed


def _plain(name: str) -> str:
    return " ".join(name.split()).removeprefix("@").casefold()


def zone_of(tx: Transaction, person_id: str) -> str | None:
    person = tx.people.get(person_id)
    return person.zone if person else None


def zone_during(person: Person, turn: Turn) -> str | None:
    """The zone in which to read a request: that of the device on which it was written.

    A zone that the person has chosen comes first. A device that they have used since is ignored.
    """
    is_theirs = person.id == turn.requester_id and not person.zone_chosen
    return turn.zone if is_theirs and turn.zone else person.zone
