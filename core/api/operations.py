"""Turning a function of one transaction into an operation of the desk."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from core.errors import NotFound
from core.inbound.caller import Caller
from core.model import people
from core.model.context import Context
from core.model.conversation import Room
from storage.tables import Conversation, Person
from storage.transaction import Transaction

P = ParamSpec("P")
T = TypeVar("T")

Work = Callable[Concatenate[Context, Transaction, P], T]
Operation = Callable[Concatenate[Context, P], Awaitable[T]]
RoomWork = Callable[Concatenate[Room, P], T]
RoomOperation = Callable[Concatenate[Context, str, P], Awaitable[T]]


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


def reads_room(work: RoomWork[P, T]) -> RoomOperation[P, T]:
    """The room is not locked, and nothing that is changed in it is kept."""

    @wraps(work)
    def look(ctx: Context, tx: Transaction, key: str, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return work(_listed(ctx, tx, key, tx.get(Conversation, key)), *args, **kwargs)

    return reads(look)


def writes_room(work: RoomWork[P, T]) -> RoomOperation[P, T]:
    @wraps(work)
    async def operation(ctx: Context, key: str, /, *args: P.args, **kwargs: P.kwargs) -> T:
        def act(tx: Transaction) -> T:
            return work(_listed(ctx, tx, key, tx.lock(key)), *args, **kwargs)

        return await ctx.db.write(act, locks=key)

    return operation


def owner(tx: Transaction) -> Person:
    return people.meet(tx, people.OWNER_PLATFORM, people.OWNER)


def owner_in(room: Room) -> Caller:
    return Caller.inside(room, owner(room.tx))


def requester(room: Room, person_id: str | None) -> str:
    """For whom the owner acts: somebody whom this conversation can ping."""
    if person_id is None or person_id == people.OWNER_ID:
        return people.OWNER_ID
    here = people.platform_of(person_id) == room.conversation.platform
    if not (here and room.ctx.access.role(room.tx, person_id)):
        raise NotFound(f"{person_id} is not allowed on {room.conversation.platform}.")
    return person_id


def _listed(ctx: Context, tx: Transaction, key: str, found: Conversation | None) -> Room:
    if found is None or not found.listed:
        raise NotFound(f"There is no conversation {key}.")
    return Room(ctx, tx, found)
