"""Turns progress and earlier durations into time left, and time left into the next look."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from core.parsing.durations import say_duration
from core.parsing.progress import Progress, read_progress
from core.ports.jobs import Outlook, Output

_RUNS_THAT_COUNT = 5
# Before this much is done, a rate would measure only the program's start-up.
_LEAST_FRACTION = 0.01
_STEPS_THAT_MAKE_A_RATE = 5
_MOST_SAMPLES = 512
_MARGIN = 0.1  # of the whole expected duration

_LEAST_STALL = 5 * 60.0
_LEAST_STALL_WITHOUT_RHYTHM = 15 * 60.0
_PAUSES_THAT_MAKE_A_RHYTHM = 3


class Tracker:
    """Follows one run. `earlier` holds the durations of successful runs like it, newest first."""

    def __init__(self, started_at: float, earlier: Sequence[float]) -> None:
        self._started_at = started_at
        self._earlier = earlier
        self._pace = _Pace(started_at)
        self._progress: Progress | None = None
        self._text = ""
        self._written_at: float | None = None
        self._pauses = 0
        self._longest_pause = 0.0

    def observe(self, now: float, output: Output) -> Outlook:
        """Take in the end of the log. The first call may come at any point of the run."""
        if output.written_at is not None and output.written_at != self._written_at:
            self._note_write(output.written_at)
        is_new, self._text = output.text != self._text, output.text
        if is_new and (progress := read_progress(output.text)):
            self._progress = progress
            self._pace.note(min(output.written_at or now, now), progress.fraction)
        elapsed = max(now - self._started_at, 0.0)
        outlook = _combine(elapsed, self._progress, self._pace.seconds_left(now), self._earlier)
        return replace(outlook, stalled_for=self._stall(now))

    def _note_write(self, at: float) -> None:
        if self._written_at is not None:
            self._pauses += 1
            self._longest_pause = max(self._longest_pause, at - self._written_at)
        self._written_at = at

    def _stall(self, now: float) -> float | None:
        if self._written_at is None:
            return None
        if now - self._started_at <= 1.25 * max(self._earlier[:_RUNS_THAT_COUNT], default=0):
            return None
        if self._pauses >= _PAUSES_THAT_MAKE_A_RHYTHM:
            allowed_silence = _LEAST_STALL
        else:
            allowed_silence = max(
                _LEAST_STALL_WITHOUT_RHYTHM, (self._written_at - self._started_at) / 2
            )
        silence = now - self._written_at
        return silence if silence > max(allowed_silence, 3 * self._longest_pause) else None


class _Pace:
    """The moments at which progress moved, in the phase that the job is now in."""

    def __init__(self, started_at: float) -> None:
        self._samples = [(started_at, 0.0)]

    def note(self, at: float, fraction: float) -> None:
        last_at, last = self._samples[-1]
        if fraction < last - 0.1 or at < last_at:  # the meter began again, or the clock went back
            self._samples = [(at, fraction)]
        elif fraction > last:  # a small step back is parallel work reporting out of order
            self._samples.append((at, fraction))
            if len(self._samples) > _MOST_SAMPLES:
                del self._samples[1:-1:2]

    def seconds_left(self, now: float) -> float | None:
        (first_at, first), (last_at, last) = self._samples[0], self._samples[-1]
        if last >= 1 or last - first < _LEAST_FRACTION or last_at <= first_at:
            return None
        rate = (last - first) / (last_at - first_at)
        # The last third shows a change of pace, but only if it is more than one or two odd steps.
        third = bisect_right(self._samples, (last_at - (last_at - first_at) / 3, 1.0)) - 1
        if len(self._samples) - third > _STEPS_THAT_MAKE_A_RATE:
            recent_at, recent = self._samples[third]
            rate = (rate + (last - recent) / (last_at - recent_at)) / 2
        left = (1 - last) / rate
        waited = max(now - last_at, 0.0)
        step = (last_at - first_at) / (len(self._samples) - 1)
        if waited > left + step:
            # At this rate the work would have ended already, so the rate is of no use.
            return None
        return max(left - min(waited, step), left / 4)


def outlook_from(elapsed: float, fraction: float | None, earlier: Sequence[float]) -> Outlook:
    """The outlook of something that is seen only now and then, such as a watched CI run."""
    elapsed = max(elapsed, 0.0)
    if fraction is None:
        return _combine(elapsed, None, None, earlier)
    measurable = elapsed > 0 and _LEAST_FRACTION <= fraction < 1
    by_rate = elapsed * (1 - fraction) / fraction if measurable else None
    return _combine(elapsed, Progress(fraction, f"{int(fraction * 100 + 1e-9)}%"), by_rate, earlier)


def next_look(elapsed: float, outlook: Outlook | None, delay_range: tuple[float, float]) -> float:
    """Seconds until a look is worth taking. Looking late costs little, as the exit wakes anyway."""
    shortest, longest = delay_range
    if outlook is None or outlook.seconds_left is None:
        delay = 2 * elapsed
    else:
        delay = outlook.seconds_left + _MARGIN * (elapsed + outlook.seconds_left)
    return min(max(delay, shortest), longest)


def _combine(
    elapsed: float, progress: Progress | None, by_rate: float | None, earlier: Sequence[float]
) -> Outlook:
    runs = [run for run in earlier[:_RUNS_THAT_COUNT] if run > 0]
    usual = median(runs) if runs else None
    expected = usual
    if usual is not None and elapsed >= usual:
        longer = [run for run in runs if run > elapsed]
        expected = median(longer) if longer else None

    left = by_rate
    if expected is not None:
        left = expected - elapsed
        if progress and by_rate is not None:
            # The further a run has come, the more it says of itself and the less others do.
            trust = max(progress.fraction, elapsed / expected)
            left = trust * by_rate + (1 - trust) * left
    fraction = progress.fraction if progress else None
    return Outlook(_reasoning(elapsed, progress, usual), fraction, left)


def _reasoning(elapsed: float, progress: Progress | None, usual: float | None) -> str:
    gone = say_duration(elapsed)
    if usual is None:
        return f"{progress.words} after {gone}" if progress else f"{gone} gone, no estimate yet"
    usually = say_duration(usual)
    if progress:
        return f"{progress.words} after {gone}, usually {usually}"
    number, _, unit = gone.partition(" ")
    return f"usually {usually}, {number if unit == usually.partition(' ')[2] else gone} gone"
