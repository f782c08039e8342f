"""Waking an open terminal, and following the turn that it takes."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from core.clock import Clock
from core.ports.runner import RunnerError
from core.ports.terminal import Session, WakeUp
from core.workers import until_first
from runners.native.process import started
from runners.terminal.mailbox import Json, Mailbox, Opener, Woken, after_wake_up

log = logging.getLogger(__name__)

_LOOK_EVERY = 0.2  # only while a woken turn is running
_TIME_TO_TAKE = 30.0  # the next waiting hook starts only when the last turn has ended
_GIVE_UP_AFTER = 1800.0  # with nothing new in the transcript, and no approval open
_TIME_FOR_STOP_HOOK = 30.0

# Neither program runs a hook when its user presses Esc, nor Codex when a turn fails.
_INTERRUPTED = (b'"text":"[Request interrupted by user', b'"type":"turn_aborted"')
_COMPLETED = b'"type":"task_complete"'


class LocalTerminals:
    def __init__(self, home: Path, environment: Mapping[str, str], clock: Clock) -> None:
        self._home, self._environment, self._clock = home, environment, clock

    def opened(self, session_id: str) -> Session | None:
        with suppress(ValueError):
            return Mailbox(self._home, session_id).session()
        return None

    def length(self, session: Session) -> int:
        with suppress(OSError):
            return Path(session.transcript).stat().st_size if session.transcript else 0
        return 0

    async def wake(self, session: Session, wake_up: WakeUp) -> str | None:
        mailbox = Mailbox(self._home, session.id)
        session, woken = mailbox.session() or session, mailbox.woken()
        is_new = woken is None or woken.key != wake_up.key
        if woken is None or is_new:
            woken = Woken(wake_up.key, self.length(session))
        try:
            reply = None
            if not is_new or await self._hand_over(mailbox, session, woken, wake_up.text):
                mailbox.write("following", {"key": woken.key})
                turn = _WokenTurn(mailbox, session, woken, wake_up, self._clock)
                reply = await until_first(turn.reply(), turn.relay_requests())
        finally:
            # Whether the turn was stopped or the service is leaving, nobody asks for it now.
            mailbox.remove("following")
            if mailbox.remove("news"):
                mailbox.remove("turn")
        if reply is None:
            mailbox.remove("turn")
        return reply

    async def _hand_over(self, mailbox: Mailbox, session: Session, woken: Woken, text: str) -> bool:
        if (opener := mailbox.opener()) is None:
            return False
        mailbox.remove("turn")
        mailbox.remove("ending")
        mailbox.write("turn", asdict(woken))
        text = f"{woken.mark} {text}"
        if session.program == "codex":
            return await self._queue(opener, session, text)
        mailbox.write("news", {"text": text})
        mailbox.ring()
        return True

    async def _queue(self, codex: Opener, session: Session, text: str) -> bool:
        message = text.replace("\0", "")  # which no argument can hold
        command = [codex.executable, "queue", "--thread", session.id, f"--message={message}"]
        environment = {**self._environment, **codex.environment}
        try:
            async with (
                asyncio.timeout(_TIME_TO_TAKE),
                started("Codex", command, Path(session.folder), environment) as cli,
            ):
                said = await cli.output()
        except (RunnerError, TimeoutError) as error:
            log.warning("Codex's terminal could not be woken: %s", error or "it timed out")
            return False
        return b"Queued" in said


class _WokenTurn:
    def __init__(
        self, mailbox: Mailbox, session: Session, woken: Woken, wake_up: WakeUp, clock: Clock
    ) -> None:
        self._mailbox, self._session, self._woken = mailbox, session, woken
        self._wake_up, self._clock = wake_up, clock
        self._active_at = clock.steady()
        self._size = -1
        self._is_asking = False
        self._patience = _GIVE_UP_AFTER

    async def reply(self) -> str | None:
        mailbox = self._mailbox
        while True:
            is_open = mailbox.opener() is not None  # first, since it may reply and close at once
            if (ending := mailbox.read("ending")) is not None:
                reply: str | None = ending["reply"]
                return reply
            if not is_open:
                return None
            if await asyncio.to_thread(self._was_interrupted):
                mailbox.write("ending", {"reply": ""})
                continue
            quiet = 0 if self._is_asking else self._clock.steady() - self._active_at
            if quiet > self._patience or (quiet > _TIME_TO_TAKE and mailbox.remove("news")):
                return None
            if quiet < 2 * _LOOK_EVERY:
                self._wake_up.note_activity()
            await asyncio.sleep(_LOOK_EVERY)

    async def relay_requests(self) -> None:
        """What the terminal would ask its user, who may be asleep, is asked in chat."""
        while True:
            for path in sorted(self._mailbox.folder.glob("request-*")):
                if (request := self._mailbox.read(path.name)) and request["key"] == self._woken.key:
                    await until_first(self._relay(path.name, request), self._until_gone(path))
                    self._is_asking, self._active_at = False, self._clock.steady()
            await asyncio.sleep(_LOOK_EVERY)

    async def _relay(self, name: str, request: Json) -> None:
        self._is_asking = True
        ask = self._wake_up.approve_command if request["is_command"] else self._wake_up.approve
        refusal = await ask(request["shown"])
        self._mailbox.write(name.replace("request", "verdict"), {"refusal": refusal})
        self._mailbox.remove(name)

    async def _until_gone(self, request: Path) -> None:
        """Its hook takes it away if somebody answers in the terminal."""
        while request.exists():
            await asyncio.sleep(_LOOK_EVERY)

    def _was_interrupted(self) -> bool:
        with suppress(OSError):
            if (size := Path(self._session.transcript).stat().st_size) != self._size:
                self._size, self._active_at = size, self._clock.steady()
                lines = after_wake_up(self._session, self._woken) or []
                if any(_COMPLETED in line for line in lines):
                    self._patience = _TIME_FOR_STOP_HOOK
                return any(sign in line for line in lines for sign in _INTERRUPTED)
        return False
