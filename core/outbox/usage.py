"""How much of one rate limit is used, and how long the next call has to wait."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field

from core.ports.bridge import Window

_LASTING_FROM = 10.0  # seconds; a shorter window is over about as soon as a restart is


@dataclass(slots=True, eq=False)
class Usage:
    """The calls that count against a sliding window. Times are the steady clock's."""

    window: Window
    channel: str  # empty if all channels share the window
    times: list[float] = field(default_factory=list)
    edited_at: float = -math.inf

    @property
    def is_lasting(self) -> bool:
        return self.window.seconds >= _LASTING_FROM

    @property
    def is_worth_saving(self) -> bool:
        """Whether to store these calls for a restart.

        Nothing is stored until a quarter of the window is used, so an ordinary post costs no write.
        """
        return self.is_lasting and len(self.times) > self._most_unsaved

    def assume_unsaved_calls(self, restarted_at: float) -> None:
        if self.is_lasting:
            self.times += [restarted_at] * (self._most_unsaved - len(self.times))

    def expire(self, now: float) -> None:
        del self.times[: bisect_right(self.times, now - self.window.seconds)]

    def post_delay(self, now: float) -> float:
        self.expire(now)
        calls, seconds = self.window.calls, self.window.seconds
        return self.times[-calls] + seconds - now if len(self.times) >= calls else 0.0

    def edit_delay(self, now: float) -> float:
        """How long an edit must wait before it asks again. The answer changes as calls expire.

        Edits are free until half of the window is used. After that, they are spaced further apart
        as fewer calls are left, and the last call is kept for a new post. In a window that does not
        limit new posts, they are spaced evenly.
        """
        self.expire(now)
        window, used = self.window, len(self.times)
        if used < window.calls / 2:
            return 0.0
        left, next_expiry = window.calls - used, self.times[0] + window.seconds
        if left <= 1:
            return next_expiry - now
        gap = window.seconds / (window.calls if window.only else left)
        return min(self.edited_at + gap, next_expiry) - now

    @property
    def _most_unsaved(self) -> int:
        return self.window.calls // 4
