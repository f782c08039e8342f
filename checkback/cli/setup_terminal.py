"""`checkback setup claude-code` and `checkback setup codex`."""

import difflib
import sys
from importlib.util import find_spec

import typer

from checkback.cli.screen import BOLD, GREEN, RED, YELLOW, say
from checkback.env_file import load_env_file
from checkback.settings import Settings, read
from checkback.terminal.installing import Change, changes
from core.ports.terminal import PROGRAMS, ProgramName

_PACKAGES = {"claude-code": "claude_agent_sdk", "codex": "codex_cli_bin"}


def set_up_terminal(name: ProgramName, *, undo: bool, dry_run: bool, yes: bool) -> None:
    load_env_file()
    program = PROGRAMS[name]
    planned = changes(name, read(Settings).make_home().absolute(), undo=undo)
    if not planned:
        say(f"Checkback is {'not' if undo else 'already'} in {program.title}'s settings.")
        return
    for change in planned:
        _show(change)
    if dry_run:
        say("Nothing was changed.")
        return
    if sys.stdin.isatty() and not yes:
        typer.confirm("Make these changes?", default=True, abort=True)
    # The program may have saved its settings while the question was open.
    for change in changes(name, read(Settings).home.absolute(), undo=undo):
        change.make()
    if undo:
        say(f"Checkback is out of {program.title}'s settings. Open check-ins carry on in chat.")
        return
    say(f"Done. Keep `checkback serve` running, and start {program.title} anew.", BOLD)
    if name == "codex":
        say("Codex will ask whether to trust the hooks. It cannot be woken until you do.")
    say(f"To undo this: checkback setup {name} --undo")
    if not find_spec(_PACKAGES[name]):
        extra = f"pip install '.[{program.command}]'"
        say(f"To carry on while the terminal is closed, Checkback needs: {extra}", YELLOW)


def _show(change: Change) -> None:
    """Show only the changed lines, because those around them may hold other programs' keys."""
    say(str(change.path), BOLD)
    before, after = (
        [line.removesuffix(",") for line in text.splitlines() if line != "{}"]
        for text in (change.before, change.after)
    )
    for line in list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]:
        if not line.startswith("@@"):
            say(line, GREEN if line.startswith("+") else RED)
    say()
