"""The faults that last: a model that is down, and a place that is closed."""

import asyncio

from tests.crashes.work import CLOSED, HAS_A_RESULT, PAUSED, Kind, Mishap, Role, number_of
from tests.support.model import Reply

IN_AN_OUTAGE = (Kind.CHECK_IN, Kind.CHECK_IN, *HAS_A_RESULT, Kind.SCHEDULED)
IN_A_CLOSED_THREAD = (Kind.CHECK_IN, *HAS_A_RESULT)  # each leaves something to tell its person of
IN_A_CLOSED_DIRECT_CHAT = (Kind.CHECK_IN, Kind.JOB, Kind.SCHEDULED)
_DIRECT_CHAT_CLOSED_FOR = 10.0


class Mishaps:
    def __init__(self, record):
        self._record = record
        self._without_model = set()  # names of work
        self._until_next_kill = set()  # those of them for which the outage has done its harm
        self._to_close = {}  # by the work's name, its room

    @property
    def outage_is_unfelt(self):
        """The engine tries a turn for 15 s before it gives up, and a kill starts that afresh."""
        return bool(self._without_model - self._until_next_kill)

    def prepare(self, work):
        """Call it before the request is sent."""
        name, mishap = work.request.name, work.request.mishap
        if mishap:
            self._record.faults[mishap] += 1
        if mishap == Mishap.OUTAGE:
            self._without_model.add(name)
        elif mishap == Mishap.CLOSURE:
            self._to_close[name] = work.seat.room

    def strike(self, name, is_woken):
        """The model is being asked about this work. Gives its error, if it is down."""
        # The request has been taken in by now, and has no answer yet.
        if room := self._to_close.pop(name, None):
            room.closed = True
        if is_woken and name in self._without_model:
            return Reply(f"No capacity for {name}", status=503)
        return None

    def note_kill(self):
        self._without_model -= self._until_next_kill
        self._until_next_kill.clear()

    async def see_through(self, work):
        if work.request.mishap == Mishap.OUTAGE:
            await self._end_outage(work)
        elif work.request.mishap == Mishap.CLOSURE:
            await self._reopen(work)

    async def _end_outage(self, work):
        name, kind = work.request.name, work.request.kind
        if kind == Kind.CHECK_IN:
            await work.words(PAUSED)
            self._record.paused.add(name)
            if number_of(name) % 2:  # the other half have to carry on with no restart
                self._until_next_kill.add(name)
                return
        else:
            await work.post(Role.FAILURE if kind == Kind.SCHEDULED else Role.APOLOGY)
        self._without_model.remove(name)
        if kind == Kind.SCHEDULED:
            await work.say("checkin retry")

    async def _reopen(self, work):
        seat = work.seat
        if seat.direct_chat:
            await work.words(CLOSED, seat.direct_chat)
        else:
            await work.until(lambda: seat.room.closed)
            await asyncio.sleep(_DIRECT_CHAT_CLOSED_FOR)
        seat.room.closed = False
