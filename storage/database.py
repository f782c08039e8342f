"""The database, used from threads so that the event loop never waits for a disk."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy.exc import OperationalError
from sqlmodel import Session

from storage.engines import open_engine
from storage.signals import Signal, Signals
from storage.transaction import Transaction

T = TypeVar("T")


class StorageError(Exception):
    """The database cannot be used just now. The message names the cause."""


@dataclass(slots=True)
class _Write:
    work: Callable[[Transaction], Any]
    done: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class Database:
    """Writes run on one thread, and those that queue up meanwhile share the next commit."""

    def __init__(self, url: str) -> None:
        self.signals = Signals()
        self.engine = open_engine(url, writer=True)
        self._read_engine = open_engine(url, writer=False)
        self._writer = ThreadPoolExecutor(1, "database-writer")
        self._readers = ThreadPoolExecutor(2, "database-reader")
        self._waiting: list[_Write] = []
        self._committing: asyncio.Task[None] | None = None

    async def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` and return once it is durable. If it raises, nothing of it is kept.

        `work` may be run more than once, so it must change nothing but the database.
        """
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Write(work, done))
        if self._committing is None:
            self._committing = asyncio.create_task(self._commit_waiting())
        return await done

    async def read(self, work: Callable[[Transaction], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._readers, self._read, work)

    async def close(self) -> None:
        if self._committing:
            await self._committing
        self._writer.shutdown()
        self._readers.shutdown()
        self.engine.dispose()
        self._read_engine.dispose()

    async def _commit_waiting(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while batch := self._waiting:
                self._waiting = []
                self.signals.publish(await loop.run_in_executor(self._writer, self._commit, batch))
                for write in batch:
                    if write.done.cancelled():
                        continue
                    if write.error:
                        write.done.set_exception(write.error)
                    else:
                        write.done.set_result(write.result)
        finally:
            self._committing = None

    def _commit(self, batch: Sequence[_Write]) -> set[Signal]:
        try:
            with Session(self.engine, expire_on_commit=False) as session:
                transaction = Transaction(session)
                for write in batch:
                    write.result = write.work(transaction)
                transaction.commit()
                return transaction.signals
        except OperationalError as error:
            for write in batch:
                write.error = _unavailable(error)
        except Exception as error:
            if len(batch) > 1:  # halve the batch until the write at fault stands alone
                middle = len(batch) // 2
                return self._commit(batch[:middle]) | self._commit(batch[middle:])
            batch[0].error = error
        return set()

    def _read(self, work: Callable[[Transaction], T]) -> T:
        try:
            with Session(self._read_engine, autoflush=False) as session:
                return work(Transaction(session))
        except OperationalError as error:
            raise _unavailable(error) from error


def _unavailable(error: OperationalError) -> StorageError:
    return StorageError(f"The database is unavailable: {str(error.orig).splitlines()[0]}")
