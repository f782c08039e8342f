"""Probes that cost no time or memory until there is a watch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.clock import Clock
from core.ports.probe import Probe, Reading
from runners.probes.access import WatchAccess

if TYPE_CHECKING:
    from runners.probes.prober import Probes
    from runners.ssh.remote import SshRemote


class ProbesOnDemand:
    """A `Prober` that imports and makes `Probes` at its first use."""

    def __init__(
        self,
        clock: Clock,
        environment: Mapping[str, str],
        access: WatchAccess,
        *,
        protected: Sequence[Path],
        jobs_folder: Path,
        remotes: Mapping[str, "SshRemote"],
    ) -> None:
        self._arguments = (clock, environment, access)
        self._protected, self._jobs_folder = protected, jobs_folder
        self._remotes = remotes
        self._made: Probes | None = None

    def describe(self, probe: Probe, *, operator: bool, workdir: Path | None = None) -> str:
        return self._probes().describe(probe, operator=operator, workdir=workdir)

    async def look(
        self, probe: Probe, memory: Mapping[str, Any], *, operator: bool, workdir: Path
    ) -> Reading:
        return await self._probes().look(probe, memory, operator=operator, workdir=workdir)

    async def close(self) -> None:
        if self._made:
            await self._made.close()

    def _probes(self) -> "Probes":
        from runners.probes.prober import Probes

        self._made = self._made or Probes(
            *self._arguments,
            protected=self._protected,
            jobs_folder=self._jobs_folder,
            remotes=self._remotes,
        )
        return self._made
