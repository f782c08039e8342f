"""The database, used from threads so that the event loop never waits for a disk."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from sqlalchemy import bindparam
from sqlalchemy.orm import class_mapper
from sqlmodel import Session, SQLModel, select

from storage.columns import new_id
from storage.engines import open_engine, sqlite_file
from storage.errors import StorageError as StorageError
from storage.errors import is_outage, lost_race, unavailable
from storage.gathering import Gathered
from storage.membership import Membership
from storage.signals import Signal, Signals
from storage.transaction import Transaction

T = TypeVar("T")
RowT = TypeVar("RowT", bound=SQLModel)

_MOST_TRIES = 5


@dataclass(slots=True)
class _Write:
    work: Callable[[Transaction], Any]
    done: asyncio.Future[Any]
    locks: str | None
    result: Any = None
    error: Exception | None = None


@cache
def _by_keys(table: type[SQLModel]) -> Any:
    (key,) = class_mapper(table).primary_key
    return select(key, table).where(key.in_(bindparam("keys")))


class Database:
    """Writes run on one thread, and those that queue up meanwhile share the next commit."""

    def __init__(self, url: str) -> None:
        self.node = new_id("n")
        self.shared = sqlite_file(url) is None
        self.signals = Signals()
        self.engine = open_engine(url, writer=True, node=self.node)
        self.membership = self._membership()
        self._outage: str | None = None
        self._read_engine = open_engine(url, writer=False, node=self.node)
        self._writer = ThreadPoolExecutor(1, "database-writer")
        self._readers = ThreadPoolExecutor(2, "database-reader")
        self._getters: dict[type[SQLModel], Gathered[object, Any]] = {}
        self._waiting: list[_Write] = []
        self._committing: asyncio.Task[None] | None = None

    @property
    def fault(self) -> str | None:
        """Why the database failed, until a write has succeeded."""
        return self.membership.fault or self._outage

    def write(
        self, work: Callable[[Transaction], T], locks: str | None = None
    ) -> asyncio.Future[T]:
        """Run `work` after all earlier writes. The future has its result once that is durable.

        If `work` raises, nothing of it is kept. It may be run more than once, so it must change
        nothing but the database. After a `StorageError` it may have been kept or not, because a
        connection can break during the commit.
        `locks` names a conversation that it will lock, so that one query can serve a whole batch.
        """
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Write(work, done, locks))
        if self._committing is None:
            self._committing = asyncio.create_task(self._commit_waiting())
        return done

    async def read(self, work: Callable[[Transaction], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._readers, self._read, work)
        except StorageError as error:
            self._note_outage(error)
            raise

    async def get(self, table: type[RowT], key: object) -> RowT | None:
        """One row, to be read and not changed. Those who ask at the same time share a query."""
        if table not in self._getters:
            self._getters[table] = Gathered(partial(self._get_all, table))
        row: RowT | None = await self._getters[table](key)
        return row

    async def flush(self) -> None:
        """Return once no write is waiting."""
        if self._committing:
            await asyncio.wait([self._committing])

    async def close(self) -> None:
        await self.flush()
        self._writer.shutdown()
        self._readers.shutdown()
        self.engine.dispose()
        self._read_engine.dispose()

    async def _get_all(self, table: type[SQLModel], keys: Sequence[object]) -> list[Any]:
        found = await self.read(lambda tx: dict(tx.all(_by_keys(table), keys=keys)))
        return [found.get(key) for key in keys]

    def _membership(self) -> Membership:
        if not self.shared:
            return Membership()
        from storage.lease import Lease  # imports psycopg

        return Lease(self.engine, self.node, self.signals)

    async def _commit_waiting(self) -> None:
        try:
            while batch := self._waiting:
                self._waiting = []
                await self._commit_batch(batch)
                for write in batch:
                    if write.done.cancelled():
                        continue
                    if write.error:
                        write.done.set_exception(write.error)
                    else:
                        write.done.set_result(write.result)
        finally:
            self._committing = None

    async def _commit_batch(self, batch: Sequence[_Write]) -> None:
        loop = asyncio.get_running_loop()
        try:
            await self.membership.confirmed()
        except StorageError as error:
            for write in batch:
                write.error = error
        else:
            self.signals.publish(await loop.run_in_executor(self._writer, self._commit, batch))
        if isinstance(last_error := batch[-1].error, StorageError):
            self._note_outage(last_error)
        elif last_error is None:
            self._outage = None

    def _commit(self, batch: Sequence[_Write], tries: int = 1) -> set[Signal]:
        session = Session(self.engine, expire_on_commit=False)
        node = self.node if self.shared else None
        transaction = Transaction(session, node, batched=len(batch) > 1)
        try:
            with session:
                transaction.lock_all({write.locks for write in batch if write.locks})
                for write in batch:
                    write.result = write.work(transaction)
                transaction.commit()
                return transaction.signals
        except Exception as error:
            if is_outage(error):
                for write in batch:
                    write.error = unavailable(error)
                return transaction.signals  # in case it committed after all
            if len(batch) > 1:  # halve the batch until the write at fault stands alone
                middle = len(batch) // 2
                return self._commit(batch[:middle]) | self._commit(batch[middle:])
            if lost_race(error) and tries < _MOST_TRIES:
                return self._commit(batch, tries + 1)
            batch[0].error = unavailable(error) if lost_race(error) else error
            return set()

    def _read(self, work: Callable[[Transaction], T]) -> T:
        try:
            with Session(self._read_engine, autoflush=False) as session:
                return work(Transaction(session))
        except Exception as error:
            if is_outage(error) or lost_race(error):
                raise unavailable(error) from error
            raise

    def _note_outage(self, error: StorageError) -> None:
        known, self._outage = self._outage, str(error)
        if not known:
            self.signals.publish([("outage", "")])
