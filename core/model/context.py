"""What every rule needs at hand."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.clock import Clock
from core.model.file_links import FileLinks
from core.model.listener import Listener
from core.model.metrics import Metrics
from core.model.people import Access
from core.ports.bridge import Bridge
from core.ports.disk import Disk
from core.ports.folders import Folders
from core.ports.jobs import JobHost
from core.ports.mcp import McpClients
from core.ports.probe import Prober
from core.ports.remotes import Remote, find_host
from core.ports.runner import BUILT_IN, Agent, File, Runner
from core.ports.terminal import Terminals
from core.rules import Rules
from core.secrets import Secrets
from storage.database import Database
from storage.tables import StoredFile


@dataclass(frozen=True, slots=True)
class Context:
    db: Database
    clock: Clock
    rules: Rules
    access: Access
    secrets: Secrets
    agents: Mapping[str, Agent]  # the default one first; the built-in one is always there
    runners: Mapping[str, Runner]  # by back end
    backend_for: Callable[[str], tuple[str, str | None]]  # a model string's back end and model
    why_impossible: Callable[[str], str | None]  # why a model string can never work
    bridges: Mapping[str, Bridge[Any]]  # by platform
    jobs: JobHost
    job_environment: Mapping[str, str]
    prober: Prober
    transcribe: Callable[[File], Awaitable[str]]  # raises `Refused`
    disk: Disk
    folders: Folders
    mcp: McpClients
    uploads: Path
    host: str  # nodes with the same one see the same jobs
    single_connection: Collection[str] = ()  # the platforms that only one node may listen to
    file_links: FileLinks | None = None  # with a public URL
    terminals: Terminals | None = None
    listener: Listener = field(default_factory=Listener)
    remotes: Mapping[str, Remote] = field(default_factory=dict)  # by name, in lower case
    metrics: Metrics = field(default_factory=Metrics)

    def remote(self, host: str | None) -> Remote | None:
        """The machine that somebody has named as `host`, or None if they named none."""
        return find_host(self.remotes, host) if host and host.strip() else None

    def stored_file(self, file: StoredFile) -> File:
        return File(file["name"], file["media_type"], self.uploads / file["id"])

    @property
    def node(self) -> str:
        return self.db.node

    @property
    def default_agent(self) -> Agent:
        return next(iter(self.agents.values()))

    @property
    def built_in(self) -> Agent:
        return next(agent for agent in self.agents.values() if agent.backend == BUILT_IN)
