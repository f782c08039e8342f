"""Turning a function of one transaction into an operation of the API, and who its caller is."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from core.errors import NotFound
from core.model import people
from core.model.actor import Actor, ActorKind
from core.model.context import Context
from core.model.conversation import NO_SUCH_CONVERSATION, Conversation
from storage.errors import StorageError as StorageError  # any operation may raise it
from storage.tables import ConversationRow, Job, Person, Schedule, Wait
from storage.transaction import Transaction

P = ParamSpec("P")
T = TypeVar("T")

Work = Callable[Concatenate[Context, Transaction, P], T]
Operation = Callable[Concatenate[Context, P], Awaitable[T]]
WorkIn = Callable[Concatenate[Conversation, P], T]
OperationIn = Callable[Concatenate[Context, str, P], Awaitable[T]]


def reads(work: Work[P, T]) -> Operation[P, T]:
    @wraps(work)
    async def operation(ctx: Context, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await ctx.db.read(lambda tx: work(ctx, tx, *args, **kwargs))

    return operation


def writes(work: Work[P, T]) -> Operation[P, T]:
    @wraps(work)
    async def operation(ctx: Context, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await ctx.db.write(lambda tx: work(ctx, tx, *args, **kwargs))

    return operation


def reads_in(work: WorkIn[P, T]) -> OperationIn[P, T]:
    """An operation that reads one conversation. It takes no lock, and no change is kept."""

    @wraps(work)
    def look(ctx: Context, tx: Transaction, key: str, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return work(_require_listed(ctx, tx, tx.get(ConversationRow, key)), *args, **kwargs)

    return reads(look)


def writes_in(work: WorkIn[P, T]) -> OperationIn[P, T]:
    @wraps(work)
    async def operation(ctx: Context, key: str, /, *args: P.args, **kwargs: P.kwargs) -> T:
        def act(tx: Transaction) -> T:
            return work(_require_listed(ctx, tx, tx.lock(key)), *args, **kwargs)

        return await ctx.db.write(act, locks=key)

    return operation


def find_by_id(tx: Transaction, key: str) -> Wait | Job | Schedule | None:
    return tx.get(Wait, key) or tx.get(Job, key) or tx.get(Schedule, key)


def owner_row(tx: Transaction) -> Person:
    return people.meet(tx, people.OWNER_PLATFORM, people.OWNER)


def owner(tx: Transaction) -> Actor:
    """The actor for what a person does at the page or the terminal, such as a press."""
    person = owner_row(tx)
    return Actor(ActorKind.PERSON, person.id, person.name, operator=True)


def program(here: Conversation, person_id: str | None = None) -> Actor:
    """The actor for a script or an outside agent. It acts for somebody who can be pinged here."""
    if person_id not in (None, people.OWNER_ID):
        is_here = people.platform_of(person_id or "") == here.row.platform
        if not (is_here and here.ctx.access.admits(here.tx, person_id or "")):
            raise NotFound(f"{person_id} is not allowed on {here.row.platform}.")
    return Actor(ActorKind.PROGRAM, person_id or people.OWNER_ID, "a program", operator=True)


def _require_listed(ctx: Context, tx: Transaction, row: ConversationRow | None) -> Conversation:
    if row is None or not row.listed:
        raise NotFound(NO_SUCH_CONVERSATION)
    return Conversation(ctx, tx, row)
