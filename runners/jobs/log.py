"""Reads the end of the log that a supervisor may still be writing."""

from pathlib import Path

from core.parsing.terminal import last_lines, render
from core.ports.jobs import Output
from runners.jobs.folder import last_bytes
from runners.jobs.supervisor import LOG, OLD_LOG


def is_job_log(path: Path, jobs_folder: Path) -> bool:
    return path.name in (LOG, OLD_LOG) and path.parent.parent == jobs_folder


def stamp_of(folder: Path) -> tuple[int, int] | None:
    """The log's size and time. The size can repeat after a rotation, and the time is coarse."""
    try:
        status = (folder / LOG).stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_size, status.st_mtime_ns


def read_tail(folder: Path, max_chars: int) -> Output:
    # Redrawn progress bars take many bytes for few characters, so a second read goes further back.
    for window in (4 * max_chars + 4096, 4 * max_chars + (1 << 20)):
        raw, written_at = last_bytes(folder, window)
        text = render(raw)
        if len(raw) < window or len(text) > max_chars + 16:
            break
    if cut := len(raw) >= window or (folder / OLD_LOG).exists():
        text = text.partition("\n")[2] or text  # its first line may have lost its beginning
    return Output(last_lines(text, max_chars), written_at, cut or len(text) > max_chars)
