"""What the engine asks of a machine's files, in order to send one."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Protocol


class Disk(Protocol):
    """A path is as somebody wrote it: from `workdir`, from the root or from `~`."""

    async def read(
        self, path: str, workdir: Path, approve: Callable[[str], Awaitable[None]] | None = None
    ) -> bytes:
        """The whole file. Raises `Refused` if it is off limits, unreadable or too large to send.

        `approve` is first given wherever the path leads outside `workdir`, and raises to refuse.
        """

    async def matches(self, pattern: str, workdir: Path) -> Sequence[str]:
        """The paths of the files that a glob matches, in order.

        Raises `Refused` if the search fails or takes too long.
        """
