"""The outline of a runner that starts a CLI for each turn."""

import asyncio
import hashlib
import json
import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import AsyncGenerator, Collection, Iterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from core.ports.runner import (
    Agent,
    Run,
    RunEvent,
    RunnerError,
    TextDelta,
    TokensUsed,
    ToolStarted,
    TurnOver,
)
from runners.attachments import IMAGES, Attachments
from runners.failures import ImageRefused, one_line
from runners.guard import Guard
from runners.prices import priced

log = logging.getLogger(__name__)

_TIME_TO_CHECK = 60


class SessionLost(Exception):
    """The CLI cannot resume the session. Raised before the model is asked anything."""


def digest(part: object) -> str:
    """A short hash, with which a stored session records the settings that it was opened with."""
    return hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest()[:8]


class NativeRunner(ABC):
    name: ClassVar[str]
    extra: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]  # the variables that sign it in, in the order that it prefers
    takes: ClassVar[Collection[str]] = IMAGES  # the media types that can go to its model

    def __init__(
        self,
        environment: Mapping[str, str],
        secret_names: Collection[str],
        protected: Sequence[Path],
        state: Path,
    ) -> None:
        """The agent's file tools may not read `protected`. `state` is a folder for the CLI."""
        self._key = next((key for key in self.keys if environment.get(key)), None)
        withheld = {*secret_names, *self.keys} - {self._key}
        self._environment = {k: v for k, v in environment.items() if k not in withheld}
        self._with_secrets = dict(environment)
        self._protected = [path.absolute() for path in (*protected, state)]
        self._state = state.absolute()
        self._program: Path | None = None
        self._refused_images: defaultdict[str | None, set[Path]] = defaultdict(set)  # by model
        self._preparing = asyncio.Lock()

    async def check(self, agent: Agent) -> str | None:
        """Load what the agent needs, calling no model. Gives the fault and its fix, if any."""
        try:
            program = await self._loaded()
            async with asyncio.timeout(_TIME_TO_CHECK):
                await self._require_login(program, agent)
        except TimeoutError:
            return f"{self.name} did not say within {_TIME_TO_CHECK} s whether it is signed in."
        except Exception as error:
            return str(self._as_failure(error))
        return None

    async def run(self, run: Run) -> AsyncGenerator[RunEvent, None]:
        try:
            program, guard = await self._loaded(), Guard(run, self._protected)
            for attempt in _attempts(run):
                session = attempt.session
                begun, refused = False, self._refused_images[run.agent.model]
                attachments = Attachments(run.secrets, self.takes.__contains__, refused)
                try:
                    turn = self._run_turn(program, attempt, guard, attachments, session)
                    async with aclosing(turn) as events:
                        async for event in events:
                            begun |= isinstance(event, TextDelta | ToolStarted)
                            yield await priced(event) if isinstance(event, TokensUsed) else event
                    return
                except RunnerError as error:
                    failure = attachments.after(error)
                    # A resumed session still holds its whole context and its images, so only a new
                    # session can get past these errors.
                    is_in_session = error.context_full or isinstance(error, ImageRefused)
                    if begun or not (session and is_in_session):
                        raise failure from error.__cause__
                    log.info("%s starts a new session from the history: %s", self.name, error)
                except SessionLost as lost:
                    log.info("%s starts a new session from the history: %s", self.name, lost)
        except TurnOver:
            raise
        except Exception as error:
            raise self._as_failure(error) from error.__cause__

    async def close(self) -> None:
        """Nothing is held between turns; the next one prepares the state folder again."""
        self._program = None

    @abstractmethod
    def _load(self) -> Path:
        """Import the extra and prepare the state folder, in a thread. Gives the CLI's path."""

    @abstractmethod
    async def _require_login(self, program: Path, agent: Agent) -> None: ...

    @abstractmethod
    def _run_turn(
        self, program: Path, run: Run, guard: Guard, attachments: Attachments, session: str | None
    ) -> AsyncGenerator[RunEvent, None]:
        """Raises `SessionLost` only if given a session."""

    async def _loaded(self) -> Path:
        async with self._preparing:
            if self._program is None:
                self._state.mkdir(mode=0o700, parents=True, exist_ok=True)
                try:
                    self._program = await asyncio.to_thread(self._load)
                except ImportError as error:
                    raise RunnerError(
                        f"{self.name} is not installed: install Checkback with its "
                        f"`{self.extra}` extra (pip install '.[{self.extra}]') and restart.",
                        retryable=False,
                    ) from error
            return self._program

    def _as_failure(self, error: Exception) -> RunnerError:
        if isinstance(error, RunnerError):
            return error
        log.error("%s failed", self.name, exc_info=error)
        cause = one_line(error) or type(error).__name__
        return RunnerError(f"{self.name} failed: {cause}.", retryable=True)


def _attempts(run: Run) -> Iterator[Run]:
    """What to try, in order: the agent's own session, a copy of a terminal's, and a new one."""
    if run.session:
        yield replace(run, original=None)
    if run.original:
        yield replace(run, session=run.original.transcript, unseen=run.original.unseen)
    yield replace(run, session=None, original=None)
