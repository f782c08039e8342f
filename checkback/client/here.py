"""The caller's folder, environment and time zone, as the API takes them."""

import os
from collections.abc import Mapping
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from core.errors import Refused


def working_folder() -> str:
    try:
        folder = str(Path.cwd())
    except OSError as error:
        raise Refused(f"The current folder cannot be used: {error.strerror}.") from None
    if not _is_text(folder):
        raise Refused("The current folder's name is not UTF-8.")
    return folder


def job_place(host: str | None, environment: Mapping[str, str]) -> dict[str, object]:
    """Where a job is to run. Our folder and environment mean nothing on another machine."""
    if host:
        return {"host": host}
    return {"cwd": working_folder(), "environment": job_environment(environment)}


def job_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """Leave out the variables that are not UTF-8, because JSON cannot carry them."""
    return {name: value for name, value in environment.items() if _is_text(name + value)}


def local_zone() -> str | None:
    named = os.environ.get("TZ", "").lstrip(":") or "/etc/localtime"
    if named.startswith("/"):
        named = str(Path(named).resolve()).rpartition("zoneinfo")[2].partition("/")[2]
    try:
        return ZoneInfo(named).key
    except (ValueError, OSError, ZoneInfoNotFoundError):
        return None


def _is_text(decoded: str) -> bool:
    return decoded == decoded.encode(errors="replace").decode()
