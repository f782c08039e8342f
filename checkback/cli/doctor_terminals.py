"""What `checkback doctor` says of the hooks that `checkback setup` gave Claude Code or Codex."""

import asyncio
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bridges.platform import Finding
from checkback.terminal.installing import installed_hooks
from core.errors import Refused
from core.ports.terminal import ProgramName

_TIMEOUT = 30


async def examine(program: ProgramName, home: Path) -> Sequence[Finding]:
    """A program that has no hooks of ours gets no finding."""
    again = f"Run `checkback setup {program}` again"
    try:
        hooks = installed_hooks(program)
    except Refused as refusal:
        return [Finding(str(refusal), "Correct that file. Until then no terminal can be woken.")]
    findings = []
    for python, their_home in hooks:
        if why := await asyncio.to_thread(_why_it_fails, python):
            text = f"its hooks run {python}, which {why}"
            findings.append(Finding(text, f"{again}. Until then no terminal can be woken."))
        elif their_home.resolve() != home.resolve():
            text = f"its hooks talk to the Checkback in {their_home}, not to this one"
            findings.append(Finding(text, f"{again} here, if this one is to wake it."))
        else:
            findings.append(Finding("its hooks can be run, and talk to this Checkback"))
    return findings


def _why_it_fails(python: str) -> str | None:
    command = [python, "-I", "-c", "import checkback.terminal.hook, checkback.terminal.waiter"]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT
        )
    except OSError as error:
        return f"cannot be started: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"did not answer within {_TIMEOUT} s"
    if done.returncode == 0:
        return None
    last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"cannot load Checkback: {last_line or f'exit {done.returncode}'}"
