"""Where programs elsewhere reach this service."""

from dataclasses import dataclass


@dataclass(slots=True)
class Listener:
    url: str = ""
    local_only: bool = False  # no other machine can reach it
    since: float | None = None  # it has taken every report since then. None in an embedded service.

    def callback_url(self, key: str) -> str:
        return f"{self.url.rstrip('/')}/ping/{key}"
