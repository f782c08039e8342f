"""Noticing that a model has begun to go round in circles."""

import json
from collections.abc import Mapping
from typing import Any

from core.turns.tools import mcp_names

_MOST_REPEATS = 1
_MOST_FAILURES_IN_A_ROW = 6
_MOST_CALLS_OF_A_TOOL = 12
# Real work can take any number of these, each with other arguments, and of a server's tools.
_UNCOUNTED = ("run_command", "read_file", "search_files", "read_attachment", "job_output")


class Looping(Exception):
    """The turn has to be made to reply."""


class Repeats:
    """A call is a repeat if it was made before, and no new call has come in between."""

    def __init__(self) -> None:
        self._since_a_new_call: dict[str, str] = {}  # each call's result
        self._ever: set[str] = set()
        self._calls: dict[str, int] = {}
        self._repeats = self._failures = 0

    def earlier_result(self, tool: str, arguments: Mapping[str, Any]) -> str | None:
        return self._since_a_new_call.get(_key(tool, arguments))

    def note(self, tool: str, arguments: Mapping[str, Any], result: str, *, failed: bool) -> None:
        """Raises `Looping`."""
        key = _key(tool, arguments)
        if key not in self._ever:
            self._ever.add(key)
            self._since_a_new_call.clear()
            self._repeats = 0
        self._repeats += key in self._since_a_new_call
        self._since_a_new_call.setdefault(key, result)
        self._failures = self._failures + 1 if failed else 0
        self._calls[tool] = self._calls.get(tool, 0) + _is_counted(tool)
        if (
            self._repeats > _MOST_REPEATS
            or self._failures >= _MOST_FAILURES_IN_A_ROW
            or self._calls[tool] > _MOST_CALLS_OF_A_TOOL
        ):
            raise Looping

    def note_progress(self) -> None:
        """Something has happened after which the same call may well give something else."""
        self._since_a_new_call.clear()


def _is_counted(tool: str) -> bool:
    return tool not in _UNCOUNTED and mcp_names.SEPARATOR not in tool


def _key(tool: str, arguments: Mapping[str, Any]) -> str:
    return json.dumps([tool, arguments], sort_keys=True, default=str)
