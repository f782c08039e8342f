"""Keeping the service's secrets out of jobs, posts, tool results and logs."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

_SHORTEST = 8  # a shorter value, such as a local server's "none", is also an ordinary word


def _pattern(secret: str) -> str:
    """The secret, also with Markdown's escapes in it, or its beginning before an ellipsis."""
    chars = [re.escape(char) if char.isalnum() else rf"\\?{re.escape(char)}" for char in secret]
    rest = "".join(f"(?:{char}|(?=…))" for char in chars[_SHORTEST:])
    return "".join(chars[:_SHORTEST]) + rest


class Secrets:
    def __init__(self, names: Collection[str] = (), values: Iterable[str] = ()) -> None:
        self.names = frozenset(names)
        self._values = sorted({v for v in values if len(v) >= _SHORTEST}, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_pattern, self._values)) or r"(?!)")

    def redact(self, text: str) -> str:
        return self._pattern.sub("[secret]", text)

    def redact_json(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.redact(value)
        if isinstance(value, Mapping):
            return {key: self.redact_json(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.redact_json(item) for item in value]
        return value

    def split_stream(self, text: str) -> tuple[str, str]:
        """What can be shown of a text still arriving, and an end that may begin a secret."""
        text = self.redact(text)
        longest = len(self._values[0]) if self._values else 0
        for start in range(max(0, len(text) - longest), len(text)):
            if any(value.startswith(text[start:]) for value in self._values):
                return text[:start], text[start:]
        return text, ""

    def scrub(self, environment: Mapping[str, str]) -> dict[str, str]:
        """The environment without our secrets, under their own names or any other."""
        return {
            name: value
            for name, value in environment.items()
            if name not in self.names and not self._pattern.search(value)
        }
