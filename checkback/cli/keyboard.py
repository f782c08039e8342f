"""Lines from a person or a pipe, read in a thread so that the screen stays live meanwhile."""

import asyncio
import os
import readline
import shutil
import sys
import termios
import threading
from contextlib import suppress
from typing import Self

from rich.cells import cell_len


class Keyboard:
    def __init__(self, prompt: str) -> None:
        self.interactive = sys.stdin.isatty() and sys.stdout.isatty()
        self._prompt = prompt
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._wanted = threading.Semaphore(0)
        self._prompting = False

    def __enter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        self._modes = termios.tcgetattr(sys.stdin) if self.interactive else None
        read = self._read_typed if self.interactive else self._read_piped
        threading.Thread(target=read, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._modes and self._prompting:  # readline has no chance to put them back
            self._prompting = False
            with suppress(termios.error, OSError):  # the terminal may have been closed
                termios.tcsetattr(sys.stdin, termios.TCSADRAIN, self._modes)
                print()

    @property
    def has_more(self) -> bool:
        """Whether a further line is there already, as in a script."""
        return not self._lines.empty()

    async def line(self) -> str | None:
        """None at the end of input."""
        self._wanted.release()
        return await self._lines.get()

    def show(self, text: str) -> None:
        """Print above the line that is being typed."""
        if not self._prompting:
            print(text, flush=True)
            return
        typed = self._prompt + readline.get_line_buffer().removesuffix("\n")
        rows = cell_len(typed) // shutil.get_terminal_size().columns
        up = f"\x1b[{rows}A" if rows else ""
        print(f"\r{up}\x1b[J{text}\n{typed}", end="", flush=True)

    def _read_typed(self) -> None:
        while self._wanted.acquire():
            self._prompting = True
            try:
                line = input(self._prompt)
            except EOFError:
                print()
                line = None
            self._prompting = False
            self._hand_over([line])

    def _read_piped(self) -> None:
        unfinished = b""
        # Not through sys.stdin, whose lock this thread would still hold when Python exits.
        while chunk := os.read(sys.stdin.fileno(), 2**16):
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            self._hand_over([_text(line) for line in lines])
        self._hand_over([_text(unfinished), None])

    def _hand_over(self, lines: list[str | None]) -> None:
        def put() -> None:
            for line in lines:
                self._lines.put_nowait(line)

        with suppress(RuntimeError):  # the command has ended
            self._loop.call_soon_threadsafe(put)


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").rstrip("\r")
