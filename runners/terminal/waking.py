"""Waking an open terminal, and following the turn that it takes."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from core.clock import Clock
from core.ports.terminal import Session, WakeUp
from runners.terminal import codex
from runners.terminal.mailbox import Json, Mailbox, Woken
from runners.terminal.transcripts import Stage, holds_its_queue

_LOOK_EVERY = 0.2  # only while a woken turn is running
_TIME_TO_TAKE = 30.0  # the next waiting hook starts only when the last turn has ended
# A turn is given up after this long with nothing new in the transcript and no open approval. It is
# long because a command can be silent for ten minutes.
_GIVE_UP_AFTER = 900.0
_GIVE_UP_WHEN_IDLE = 30.0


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
            if not await _is_open(mailbox):
                return None
            woken = Woken(wake_up.key, self.length(session))
        mailbox.write("following", {"key": woken.key})
        try:
            reply = None
            if not is_new or await self._hand_over(mailbox, session, woken, wake_up.text):
                reply = await _WokenTurn(mailbox, session, woken, wake_up, self._clock).reply()
        finally:
            # The turn is over, was stopped, or the service is shutting down. A wake-up that the
            # terminal has not taken is withdrawn.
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
            is_held = holds_its_queue(session.transcript)
            return not is_held and await codex.queue(opener, session, text, self._environment)
        mailbox.write("news", {"text": text})
        return True


async def _is_open(mailbox: Mailbox) -> bool:
    session = mailbox.session()  # There is none if the hooks have never run.
    may_be_resumed = session and session.program == "codex" and not mailbox.opener()
    if (
        session
        and may_be_resumed
        and (found := await asyncio.to_thread(codex.find_opener, session))
    ):
        mailbox.open(session, found)
    return mailbox.opener() is not None


class _WokenTurn:
    def __init__(
        self, mailbox: Mailbox, session: Session, woken: Woken, wake_up: WakeUp, clock: Clock
    ) -> None:
        self._mailbox, self._session, self._woken = mailbox, session, woken
        self._wake_up, self._clock = wake_up, clock
        self._active_at = clock.steady()
        self._size = -1
        self._taker = mailbox.opener()
        self._stage, self._is_held = Stage.UNSEEN, False
        self._requests: dict[str, asyncio.Task[None]] = {}

    async def reply(self) -> str | None:
        try:
            while not self._is_over():
                # Ring again, in case a killed terminal's hook took the last ring.
                if self._mailbox.read("news"):
                    self._mailbox.ring()
                await asyncio.to_thread(self._read_transcript)
                self._relay_requests()
                await asyncio.sleep(_LOOK_EVERY)
        finally:
            for task in self._requests.values():
                task.cancel()
            await asyncio.gather(*self._requests.values(), return_exceptions=True)
        reply: str | None = (self._mailbox.read("ending") or {}).get("reply")
        return reply

    def _is_over(self) -> bool:
        mailbox = self._mailbox
        if mailbox.read("news"):  # any terminal that has the session open may yet take it
            self._taker = mailbox.opener()
        if not (self._taker and mailbox.used_at(self._taker.pid)) or mailbox.read("ending"):
            return True
        if self._stage == Stage.INTERRUPTED:
            mailbox.write("ending", {"reply": ""})
            return True
        quiet = self._clock.steady() - self._active_at
        is_idle = self._is_held or self._stage == Stage.ENDED
        patience = _GIVE_UP_WHEN_IDLE if is_idle else _GIVE_UP_AFTER
        return quiet > patience or (quiet > _TIME_TO_TAKE and mailbox.remove("news"))

    def _read_transcript(self) -> None:
        with suppress(OSError):
            if (size := Path(self._session.transcript).stat().st_size) != self._size:
                self._size, self._active_at = size, self._clock.steady()
                self._stage = self._woken.stage(self._session)
                is_queued = self._session.program == "codex" and self._stage == Stage.UNSEEN
                self._is_held = is_queued and holds_its_queue(self._session.transcript)

    def _relay_requests(self) -> None:
        """What the terminal would ask its user, who may be asleep, is asked in chat."""
        for path in self._mailbox.folder.glob("request-*"):
            request = self._mailbox.read(path.name)
            if request and request["key"] == self._woken.key and path.name not in self._requests:
                self._requests[path.name] = asyncio.create_task(self._relay(path.name, request))
        for task in self._requests.values():
            if task.done():
                task.result()
            else:
                self._active_at = self._clock.steady()

    async def _relay(self, name: str, request: Json) -> None:
        ask = self._wake_up.approve_command if request["is_command"] else self._wake_up.approve
        refusal = await ask(request["shown"])
        if self._mailbox.remove(name):  # or somebody has answered in the terminal
            self._mailbox.write(name.replace("request", "verdict"), {"refusal": refusal})
