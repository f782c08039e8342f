"""How another machine is reached."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class SshHost:
    """One table of `[hosts]` in agents.toml."""

    name: str
    destination: str
    workdir: str = "~"
    allow: tuple[str, ...] = ()
    config: Path | None = None
