"""Keeping within a service's rate limits, with new posts before edits."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from pydantic import BaseModel

from core.clock import Clock
from core.outbox.usage import Usage
from core.ports.bridge import Call, Place, Window


class SavedPace(BaseModel, defer_build=True):
    """Times count from `at` on the wall clock, since the steady clock ends with the boot."""

    at: float
    calls: list[tuple[Window, str, list[float]]] = []  # a channel, and the age of each call
    pauses: list[tuple[Call, str, float]] = []  # a channel, and the seconds left


class Pacer:
    def __init__(self, clock: Clock, windows: Callable[[Place], Sequence[Window]]) -> None:
        self.changes = 0  # goes up whenever there is something new to save
        self._clock = clock
        self._windows = windows
        self._usages: dict[tuple[Window, str], Usage] = {}
        self._worth_saving: set[Usage] = set()
        self._paused_until: dict[tuple[Call, str], float] = {}
        self._lines: defaultdict[tuple[Call | None, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._edit_lines: defaultdict[tuple[Call, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._restarted_at = -math.inf

    async def wait_turn(self, place: Place, call: Call) -> None:
        """Return when a call that somebody waits for may be made. Threads go in order of asking."""
        usages = self._usages_of(place, call)
        pause = partial(self._pause_left, call, self._scope(place, call))
        delay = partial(self._delay, place, usages, Usage.post_delay)
        while True:
            # An edit waits out its pause before it takes the lock, so that new posts can pass.
            if call is not Call.SEND:
                await self._wait_out(pause)
            async with self._line(place, call):
                await self._wait_out(delay)
                if call is Call.SEND or pause() <= 0:
                    self._count(usages)
                    return

    async def wait_turn_to_edit(self, place: Place, call: Call) -> None:
        """The same for a change to an old message, which lets every waiting post go first."""
        async with self._edit_lines[call, self._scope(place, call)]:
            while True:
                await self._wait_out(partial(self._edit_delay, place, call))
                async with self._line(place, call):
                    if self._count_edit_if_due(place, call):
                        return

    def try_turn_to_edit(self, place: Place, call: Call) -> bool:
        """Take the turn only if that needs no waiting, and passes nobody who is waiting."""
        lines = self._edit_lines[call, self._scope(place, call)], self._line(place, call)
        return not any(line.locked() for line in lines) and self._count_edit_if_due(place, call)

    def pause(self, place: Place, call: Call, seconds: float) -> None:
        """The service has refused a call. A refused edit or deletion holds up no new post."""
        scope = place.channel if call is Call.SEND else self._scope(place, call)
        longest = max(seconds, self._pause_left(call, scope))
        self._paused_until[call, scope] = self._clock.steady() + longest
        self.changes += 1

    def save(self) -> SavedPace:
        now = self._clock.steady()
        for usage in self._worth_saving:
            usage.expire(now)
        self._worth_saving = {usage for usage in self._worth_saving if usage.is_worth_saving}
        self._paused_until = {key: end for key, end in self._paused_until.items() if end > now}
        return SavedPace(
            at=self._clock.now(),
            calls=[(u.window, u.channel, [now - at for at in u.times]) for u in self._worth_saving],
            pauses=[(*key, end - now) for key, end in self._paused_until.items()],
        )

    def restore(self, saved: SavedPace, owed: Sequence[Place]) -> None:
        """Carry on from another process. A call to each place in `owed` may have been under way."""
        now = self._clock.steady()
        then = now - max(self._clock.now() - saved.at, 0)
        self._restarted_at = now
        self._paused_until = {(call, channel): then + left for call, channel, left in saved.pauses}
        for window, channel, ages in saved.calls:
            usage = Usage(window, channel, [then - age for age in ages])
            usage.expire(now)
            usage.assume_unsaved_calls(now)
            self._usages[window, channel] = usage
            self._worth_saving.add(usage)
        assumed: defaultdict[str, int] = defaultdict(int)
        for place in owed:
            usages = self._usages_of(place, Call.SEND)
            burst = min((usage.window.calls for usage in usages), default=0)
            if assumed[place.channel] < burst and self._delay(place, usages, Usage.post_delay) <= 0:
                assumed[place.channel] += 1
                self._count([usage for usage in usages if usage.is_lasting])

    def _usages_of(self, place: Place, call: Call) -> list[Usage]:
        windows = (window for window in self._windows(place) if window.only in (None, call))
        return [self._usage(w, place.channel if w.per_channel else "") for w in windows]

    def _usage(self, window: Window, channel: str) -> Usage:
        if (window, channel) not in self._usages:
            usage = self._usages[window, channel] = Usage(window, channel)
            usage.assume_unsaved_calls(self._restarted_at)
        return self._usages[window, channel]

    def _scope(self, place: Place, call: Call) -> str:
        """The channel, or nothing if the service limits this kind of call across channels."""
        is_shared = any(w.only is call and not w.per_channel for w in self._windows(place))
        return "" if is_shared else place.channel

    def _line(self, place: Place, call: Call) -> asyncio.Lock:
        """The lock that orders such calls. Calls that share a limit in a channel share one."""
        is_shared = any(window.only is None for window in self._windows(place))
        return self._lines[None if is_shared else call, place.channel]

    def _pause_left(self, call: Call, scope: str) -> float:
        return self._paused_until.get((call, scope), -math.inf) - self._clock.steady()

    def _delay(
        self, place: Place, usages: Sequence[Usage], of: Callable[[Usage, float], float]
    ) -> float:
        """A refused post holds up whatever shares a limit with posts."""
        shares = not usages or any(usage.window.only in (None, Call.SEND) for usage in usages)
        pause = self._pause_left(Call.SEND, place.channel) if shares else 0.0
        return max(pause, 0.0, *(of(usage, self._clock.steady()) for usage in usages))

    def _edit_delay(self, place: Place, call: Call) -> float:
        pause = self._pause_left(call, self._scope(place, call))
        return max(pause, self._delay(place, self._usages_of(place, call), Usage.edit_delay))

    def _count_edit_if_due(self, place: Place, call: Call) -> bool:
        if self._edit_delay(place, call) > 0:
            return False
        usages = self._usages_of(place, call)
        self._count(usages)
        for usage in usages:
            usage.edited_at = self._clock.steady()
        return True

    async def _wait_out(self, delay: Callable[[], float]) -> None:
        while (seconds := delay()) > 0:
            await self._clock.sleep(seconds)

    def _count(self, usages: Sequence[Usage]) -> None:
        for usage in usages:
            usage.times.append(self._clock.steady())
            if usage.is_worth_saving:
                self._worth_saving.add(usage)
                self.changes += 1
