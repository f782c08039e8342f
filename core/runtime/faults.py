"""What is wrong with the engine just now, in words for an operator."""

import logging
import math

from core.api.overview import disk_fault
from core.model.context import Context
from core.parsing.durations import say_duration
from core.workers import back_off
from storage.database import StorageError

log = logging.getLogger(__name__)

SHOWN_FOR = 60.0
_CLOCK_TOLERANCE = 10.0
_RELAPSE_WITHIN = 10.0  # seconds; several times the longest pause before a write is tried again


class Faults:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._noted: dict[str, tuple[str, float]] = {}
        self._offset = self._clock_offset()
        self._failed_at = -math.inf
        self._relapse: str | None = None

    def note(self, name: str, why: str) -> None:
        self._noted[name] = why, self._ctx.clock.steady()

    def current(self) -> dict[str, str]:
        ctx = self._ctx
        self.check_clock()
        since = ctx.clock.steady() - SHOWN_FOR
        faults = {name: why for name, (why, at) in self._noted.items() if at > since}
        if ctx.db.fault:
            faults["database"] = ctx.db.fault
        elif self._relapse and ctx.clock.steady() - self._failed_at < _RELAPSE_WITHIN:
            faults["database"] = self._relapse
        if full := disk_fault(ctx):
            faults["disk"] = full
        if abs(ahead := ctx.db.membership.clock_ahead) > _CLOCK_TOLERANCE:
            side = "ahead of" if ahead > 0 else "behind"
            faults["clock"] = f"The clock is {say_duration(abs(ahead))} {side} the database's."
        return faults

    def check_clock(self) -> None:
        before, self._offset = self._offset, self._clock_offset()
        if not math.isclose(before, self._offset, rel_tol=0, abs_tol=_CLOCK_TOLERANCE):
            way = "forward" if self._offset > before else "back"
            why = f"The clock jumped {way} by {say_duration(abs(self._offset - before))}."
            log.warning("%s Timers follow the new time.", why)
            self.note("clock", why)

    async def await_recovery(self) -> None:
        """Try the database while it fails, so that the fault ends even if nothing else writes."""
        db, clock = self._ctx.db, self._ctx.clock
        with db.signals.watching("outage") as failed, db.signals.calling("outage", self._on_outage):
            while True:
                tries = 0
                while db.fault:
                    tries, self._failed_at = tries + 1, clock.steady()
                    await clock.sleep(back_off(tries, longest=2))
                    try:
                        await db.write(lambda tx: tx.remember("recovered_at", str(clock.now())))
                        log.info("The database works again")
                    except StorageError as error:
                        log.debug("%s", error)
                failed.clear()
                await failed.wait()

    async def until_database_works(self) -> None:
        while self._ctx.db.fault:
            await self._ctx.clock.sleep(0.25)

    def _on_outage(self, _: str) -> None:
        """On a disk that is nearly full small writes succeed, so the fault would come and go."""
        now = self._ctx.clock.steady()
        self._relapse = self._ctx.db.fault if now - self._failed_at < _RELAPSE_WITHIN else None
        self._failed_at = now

    def _clock_offset(self) -> float:
        return self._ctx.clock.now() - self._ctx.clock.steady()
