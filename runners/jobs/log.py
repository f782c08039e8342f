"""Reads the end of the log that a supervisor may still be writing."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from core.parsing.terminal import last_lines, render
from core.ports.jobs import Output
from runners.jobs.supervisor import LOG, OLD_LOG


def is_job_log(path: Path, jobs_folder: Path) -> bool:
    return path.name in (LOG, OLD_LOG) and path.parent.parent == jobs_folder


def read_tail(folder: Path, max_chars: int) -> Output:
    # Redrawn progress bars take many bytes for few characters, so a second read goes further back.
    for window in (4 * max_chars + 4096, 4 * max_chars + (1 << 20)):
        raw, written_at = _last_bytes(folder, window)
        text = render(raw)
        if len(raw) < window or len(text) > max_chars + 16:
            break
    if len(raw) >= window or (folder / OLD_LOG).exists():
        text = text.partition("\n")[2] or text  # its first line may have lost its beginning
    return Output(last_lines(text, max_chars), written_at)


def _last_bytes(folder: Path, count: int) -> tuple[bytes, float | None]:
    raw = b""
    written_at = None
    seen = set()
    with ExitStack() as stack:
        files = []
        for name in (LOG, OLD_LOG):
            with suppress(FileNotFoundError):
                files.append(stack.enter_context((folder / name).open("rb")))
        for file in files:
            status = os.fstat(file.fileno())
            # Both names give the same file when the log turns over between the two opens.
            if status.st_size and status.st_ino not in seen:
                seen.add(status.st_ino)
                wanted = min(count - len(raw), status.st_size)
                raw = os.pread(file.fileno(), wanted, status.st_size - wanted) + raw
                written_at = written_at or status.st_mtime
    return raw, written_at
