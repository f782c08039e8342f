"""The job of the night: eight hours of training, with a line of log every ten seconds."""

import random
from collections.abc import Iterator, Mapping
from pathlib import Path

from core.clock import Clock

# The older commit keeps these in other modules, and its host imports them as this one does.
from runners.jobs.host import Exit, Output, last_lines

NIGHT = 8 * 3600

_LINE_EVERY = 10
_STEPS = NIGHT // _LINE_EVERY


def _lines() -> Iterator[str]:
    chance = random.Random(1)
    for step in range(1, _STEPS + 1):
        loss = 1.8 + 40 / (step + 15) + chance.uniform(0, 0.05)
        yield (
            f"step {step}/{_STEPS} | loss {loss:.4f} | grad_norm {chance.uniform(0.6, 1.9):.3f} | "
            f"lr {3e-4 * (1 - step / _STEPS):.2e} | {chance.randint(41000, 43000)} tokens/s"
        )


_LOG = list(_lines())


def log_after(seconds: float, max_chars: int) -> str:
    printed = int(seconds // _LINE_EVERY)
    return last_lines("\n".join(_LOG[:printed]), max_chars)


class TrainingHost:
    """A `JobHost` for that one job. A real process would print and exit by the real clock."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._began = clock.now()

    async def launch(
        self, job_id: str, command: str, workdir: Path, environment: Mapping[str, str]
    ) -> None:
        self._began = self._clock.now()

    async def wait(self, job_id: str) -> Exit:
        # A second short, so that the exit does not race the check-in that is due at eight hours.
        await self._clock.sleep(self._began + NIGHT - 1 - self._clock.now())
        return Exit(self._clock.now(), code=0)

    async def output(self, job_id: str, max_chars: int) -> Output:
        text = log_after(self._clock.now() - self._began, max_chars)
        return Output(text, self._clock.now() if text else None)

    def output_stamp(self, job_id: str) -> object:
        return self._clock.now()
