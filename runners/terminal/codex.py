"""Reaching a Codex terminal, which takes messages through `codex queue`."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from core.ports.runner import RunnerError
from core.ports.terminal import Session
from runners.native.process import started
from runners.terminal.mailbox import Opener

log = logging.getLogger(__name__)

_TIMEOUT = 30.0


def find_opener(session: Session) -> Opener | None:
    """Find the Codex process that has the transcript open.

    No hook can tell us, because Codex runs none between resuming a session and its next prompt.
    """
    import psutil

    transcript = Path(session.transcript).resolve()
    home = next((p.parent for p in Path(session.transcript).parents if p.name == "sessions"), None)
    for process in psutil.process_iter(["name"]) if home else ():
        with suppress(psutil.Error):
            is_codex = (process.info["name"] or "").startswith("codex")
            if is_codex and any(file.path == str(transcript) for file in process.open_files()):
                return Opener.of(process.pid, {"CODEX_HOME": str(home)})
    return None


async def queue(codex: Opener, session: Session, text: str, environment: Mapping[str, str]) -> bool:
    """Whether Codex has taken the message. It starts a turn with it once the session is idle."""
    message = text.replace("\0", "")  # which no argument can hold
    command = [codex.executable, "queue", "--thread", session.id, f"--message={message}"]
    try:
        async with (
            asyncio.timeout(_TIMEOUT),
            started(
                "Codex", command, Path(session.folder), {**environment, **codex.environment}
            ) as cli,
        ):
            return b"Queued" in await cli.output()
    except (RunnerError, TimeoutError) as error:
        log.warning("Codex's terminal could not be woken: %s", str(error) or "it timed out")
        return False
