"""Being one of several nodes on PostgreSQL.

One connection renews the node's lease, hears the others' signals and holds an advisory lock for
each duty. If it falls silent, the server ends it, and so frees the locks.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import AsyncConnection
from sqlalchemy import Engine

from storage.engines import LEASE
from storage.errors import StorageError, unavailable
from storage.membership import Duty, Membership
from storage.postgres import CHANNEL, NOW, lock_key, signals_for
from storage.signals import Signals

log = logging.getLogger(__name__)

_BEAT = 1.0
_TRUSTED_FOR = LEASE - 2.0  # so that this node stops before any other can start
_RECONNECT_AFTER = 0.25
_CONFIRM_TIMEOUT = 3.0

# A lease that a crash of the server forgets has only ended early, so it need not wait for a disk.
_JOIN = f"SET idle_session_timeout = '{LEASE}s'; SET synchronous_commit = off; LISTEN {CHANNEL}"
_RENEW = f"""
    INSERT INTO node (id, host, lease_until) VALUES (%s, %s, {NOW} + {LEASE})
    ON CONFLICT (id) DO UPDATE SET lease_until = excluded.lease_until RETURNING {NOW}"""
# The server's time-outs miss a session that is in mid-statement or blocked on a full socket.
_EVICT = f"""
    WITH silent AS (DELETE FROM node WHERE lease_until < {NOW} RETURNING id)
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity, silent
    WHERE application_name = 'checkback ' || silent.id AND usename = current_user"""
_SURVEY = """
    SELECT array(SELECT id FROM node ORDER BY id), EXISTS (
        SELECT FROM turn WHERE status = 'running' AND node NOT IN (SELECT id FROM node))"""
_TRY_LOCKS = f"""
    SELECT name FROM unnest(%s::text[]) AS name WHERE pg_try_advisory_lock({lock_key("name")})"""


@dataclass(slots=True)
class _DutyEntry:
    duty: Duty
    standing_by: Callable[[], None]
    task: asyncio.Task[None] | None = None


class Lease(Membership):
    def __init__(self, engine: Engine, node: str, signals: Signals) -> None:
        self._address: dict[str, Any] = dict(engine.dialect.create_connect_args(engine.url)[1])
        self._address.pop("context", None)  # SQLAlchemy's own adapters
        self._node = node
        self._signals = signals
        self._duties: dict[str, _DutyEntry] = {}
        self._locks: set[str] = set()
        self._is_node = False
        self._renewed = asyncio.Event()
        self._trusted_until = (0.0, 0.0)  # by both clocks: the steady one stops with its machine
        self._expiry: asyncio.TimerHandle | None = None

    async def keep(self, host: str) -> None:
        self._is_node = True
        while True:
            try:
                await self._stay_connected(host)
            except psycopg.Error as error:
                if self.fault is None:
                    log.error("This node is out of touch. %s", unavailable(error))
                self.fault = str(unavailable(error))
            await asyncio.sleep(_RECONNECT_AFTER)

    async def leave(self) -> None:
        with suppress(psycopg.Error, TimeoutError):  # the lease runs out by itself
            async with asyncio.timeout(_BEAT), await self._connect() as connection:
                await connection.execute("DELETE FROM node WHERE id = %s", [self._node])

    async def confirmed(self) -> None:
        if not self._is_node or self._trusted():
            return
        try:
            async with asyncio.timeout(_CONFIRM_TIMEOUT):
                while not self._trusted():
                    self._renewed.clear()
                    await self._renewed.wait()
        except TimeoutError:
            raise StorageError(self.fault or "The database does not answer.") from None

    async def exclusively(
        self, name: str, duty: Duty, standing_by: Callable[[], None] = lambda: None
    ) -> None:
        entry = self._duties[name] = _DutyEntry(duty, standing_by)
        try:
            await asyncio.Future()
        finally:
            del self._duties[name]
            if entry.task:
                entry.task.cancel()
                await asyncio.wait([entry.task])

    async def _connect(self) -> AsyncConnection:
        return await AsyncConnection.connect(**self._address, autocommit=True)

    async def _stay_connected(self, host: str) -> None:
        connection = await self._connect()
        try:
            await connection.execute(_JOIN)
            await self._beat(connection, host)
            self._signals.rescan()
            while True:
                async for notice in connection.notifies(timeout=_BEAT):
                    self._signals.publish(signals_for(self._node, notice.payload))
                await self._beat(connection, host)
        finally:
            self._stand_down()
            self._locks.clear()
            await connection.close()

    async def _beat(self, connection: AsyncConnection, host: str) -> None:
        async def ask(query: str, *values: object) -> list[psycopg.rows.TupleRow]:
            return await (await connection.execute(query, values)).fetchall()

        steady, wall = time.monotonic(), time.time()
        [(their_time,)] = await ask(_RENEW, self._node, host)
        self.clock_ahead = min(max(0.0, wall - their_time), time.time() - their_time)
        await ask(_EVICT)
        [(living, orphans)] = await ask(_SURVEY)
        if wanted := sorted(self._duties.keys() - self._locks):
            self._locks.update(name for (name,) in await ask(_TRY_LOCKS, wanted))
        self._trust(steady + _TRUSTED_FOR, wall + _TRUSTED_FOR)
        if orphans or living != self.living:
            self.living = living
            self._signals.publish([("nodes", "")])

    def _trust(self, steady: float, wall: float) -> None:
        self._trusted_until = steady, wall
        if not self._trusted():  # it was frozen in the middle of the beat
            return
        if self._expiry:
            self._expiry.cancel()
        # After a freeze, this runs before the tasks that the sockets wake.
        loop = asyncio.get_running_loop()
        self._expiry = loop.call_later(steady - time.monotonic(), self._stand_down)
        if self.fault:
            log.info("This node is in touch again")
        self.fault = None
        self._renewed.set()
        for name, entry in self._duties.items():
            if name not in self._locks:
                entry.standing_by()
            elif entry.task is None or entry.task.done():
                log.info("This node now runs the %s", name)
                entry.task = asyncio.create_task(entry.duty(), name=name)

    def _trusted(self) -> bool:
        steady, wall = self._trusted_until
        return time.monotonic() < steady and time.time() < wall

    def _stand_down(self) -> None:
        self._trusted_until = (0.0, 0.0)
        if self._expiry:
            self._expiry.cancel()
        for entry in self._duties.values():
            if entry.task and not entry.task.cancelling():
                entry.task.cancel()
