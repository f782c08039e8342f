"""The folder through which the service, the hooks and the MCP server of one session talk.

They are files, so that a terminal's state and its replies outlast a service that is down.

    session      what the session is; it stays when the terminal closes
    open-PID     a process that has it open; Claude Code lets two do so
    prompt       the latest prompt that was typed
    promise      a reply that was blocked for want of a check-in
    turn         the wake-up that the terminal was last given
    news         its text, until Claude Code's waiting hook takes it
    bell         a FIFO on which that hook waits
    following    there while the service waits for that turn
    seen         there once that turn has begun with a prompt of its own
    ending       how the woken turn ended
    request-ID   what that turn wants permission for, and the answer in verdict-ID

Hooks import this module at every prompt, so it has to stay light.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from core.ports.terminal import Session
from runners.terminal.transcripts import Stage, stage_of

Json = dict[str, Any]

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
# Claude Code wraps a hook's output, and a person may quote a wake-up further on in a prompt.
_MARK = re.compile(r"(?:<task-notification>.*?)?\[Checkback (v\w+-\d+)\]", re.DOTALL)
_KEPT_FOR = 30 * 86400


@dataclass(frozen=True, slots=True)
class Opener:
    """The program that has a session open.

    Its methods import psutil themselves, because most services never meet a terminal.
    """

    pid: int
    started_at: float  # a process id alone can be used again
    executable: str
    environment: dict[str, str]  # what another run of it needs to find the same session

    @classmethod
    def of(cls, pid: int, environment: dict[str, str]) -> Self:
        import psutil

        process = psutil.Process(pid)
        return cls(pid, _started_since_boot(pid), process.exe(), environment)

    def is_alive(self) -> bool:
        import psutil

        with suppress(psutil.Error):
            is_same = abs(_started_since_boot(self.pid) - self.started_at) < 2
            return is_same and psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        return False


@dataclass(frozen=True, slots=True)
class Woken:
    key: str
    offset: int  # the transcript's size before the wake-up

    @property
    def mark(self) -> str:
        """The prefix by which the wake-up is recognised in a prompt or a transcript."""
        return f"[Checkback {self.key}]"

    @property
    def turn_id(self) -> int:
        return int(self.key.rpartition("-")[2])

    def stage(self, session: Session) -> Stage:
        return stage_of(session.transcript, self.offset, self.mark)


def key_in(prompt: str) -> str | None:
    """The wake-up's key, if this prompt is a wake-up."""
    found = _MARK.match(prompt)
    return found[1] if found else None


class Mailbox:
    def __init__(self, home: Path, session_id: str) -> None:
        if not _ID.fullmatch(session_id):
            raise ValueError(f"{session_id!r} is not the id of a session")
        self.folder = home / "terminals" / session_id
        self.bell = self.folder / "bell"

    @classmethod
    def every(cls, home: Path) -> Iterator[Self]:
        folders = (home / "terminals").glob("*/")
        return (cls(home, folder.name) for folder in folders if _ID.fullmatch(folder.name))

    def read(self, name: str) -> Json | None:
        with suppress(FileNotFoundError, ValueError):
            content: Json = json.loads((self.folder / name).read_bytes())
            return content
        return None

    def write(self, name: str, content: Json) -> None:
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        draft = self.folder / f".{name}.{os.getpid()}"
        draft.write_text(json.dumps(content))
        draft.replace(self.folder / name)

    def remove(self, name: str) -> bool:
        """Whether it was there. Of two processes that try at once, one is told so."""
        try:
            (self.folder / name).unlink()
        except FileNotFoundError:
            return False
        return True

    def ring(self) -> None:
        with suppress(OSError):  # no hook is waiting, and the next one looks before it waits
            bell = os.open(self.bell, os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(bell, b"!")
            finally:
                os.close(bell)

    def open(self, session: Session, opener: Opener) -> None:
        self.write("session", asdict(session))
        self.write(f"open-{opener.pid}", asdict(opener))

    def close(self, pid: int) -> None:
        """Record that this process no longer has the session open."""
        if self.remove(f"open-{pid}"):
            self.ring()

    def session(self) -> Session | None:
        return Session(**found) if (found := self.read("session")) else None

    def opener(self) -> Opener | None:
        """The most recently used of the processes that have the session open."""
        pids = (int(path.name.removeprefix("open-")) for path in self.folder.glob("open-*"))
        used = [(at, pid) for pid in pids if (at := self.used_at(pid))]
        return self._opener(max(used)[1]) if used else None

    def used_at(self, pid: int) -> float | None:
        """When that process last ran a hook. None if it does not have the session open."""
        with suppress(FileNotFoundError):
            return (self.folder / f"open-{pid}").stat().st_mtime if self._opener(pid) else None
        return None

    def _opener(self, pid: int) -> Opener | None:
        opener = Opener(**found) if (found := self.read(f"open-{pid}")) else None
        return opener if opener and opener.is_alive() else None

    def woken(self) -> Woken | None:
        return Woken(**found) if (found := self.read("turn")) else None

    def in_progress(self) -> Woken | None:
        """The wake-up that the agent has been shown, and has not yet replied to."""
        woken, session = self.woken(), self.session()
        if woken is None or session is None or self.read("ending") is not None:
            return None
        if self.read("seen") == {"key": woken.key}:  # the transcript may be a little behind
            return woken
        return None if woken.stage(session) == Stage.UNSEEN else woken

    def describe(self) -> Json:
        """The session and its latest prompt, as the API takes them."""
        described = self.read("session") or {}
        return {"session_id": described.pop("id", ""), **described, **(self.read("prompt") or {})}

    def discard_if_old(self) -> None:
        with suppress(OSError):
            if time.time() - self.folder.stat().st_mtime > _KEPT_FOR and not self.opener():
                shutil.rmtree(self.folder)


def _started_since_boot(pid: int) -> float:
    """On Linux a start time moves when the clock is set, and so does the time of the boot."""
    import psutil

    return psutil.Process(pid).create_time() - psutil.boot_time()
