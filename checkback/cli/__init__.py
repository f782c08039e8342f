"""The `checkback` command. Only the module of the command that was asked for is imported."""

import gc
import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Annotated

import typer

INTERRUPTED = 130

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


@dataclass(frozen=True, slots=True)
class _Command:
    name: str
    function: str  # module.function, in this package
    summary: str


_COMMANDS = {
    "Start": (
        _Command("serve", "serve.serve", "Run the service in the foreground."),
        _Command("setup", "setup.setup", "Connect a chat platform, Claude Code or Codex."),
        _Command("mcp", "mcp.mcp", "Give an agent that runs elsewhere these tools, over stdio."),
    ),
    "Work": (
        _Command("run", "run.run", "Run a command as a durable job, and exit with its code."),
        _Command("expect", "expect.expect", "Get a URL for work elsewhere to report to."),
        _Command("chat", "chat.chat", "Talk to the agent in this terminal."),
        _Command("list", "waits.list_waits", "List the check-ins, schedules and running jobs."),
        _Command("cancel", "waits.cancel", "Cancel a check-in or a schedule, or kill a job."),
    ),
    "Access": (
        _Command("pair", "access.pair", "Let in the person who was given this code."),
        _Command("people", "access.people", "List who is let in, or remove somebody."),
        _Command("link", "access.link", "Print a sign-in link, or list and revoke devices."),
    ),
    "Look after it": (
        _Command("status", "status.status", "Show the health of the bridges and the outbox."),
        _Command("doctor", "doctor.doctor", "Name each fault in the set-up, and its fix."),
        _Command("reports", "status.reports", "Show the replies that were reported."),
        _Command("why", "data.why", "Print the life of a check-in, a job or a schedule."),
        _Command("usage", "costs.usage", "Show tokens and money, by person, agent and wait."),
        _Command("budget", "costs.budget", "Show or set the daily budgets."),
        _Command("audit", "audit.audit", "Show who ran, approved or changed what."),
        _Command("backup", "data.backup", "Copy the database into one file."),
        _Command("restore", "data.restore", "Replace the database with a backup."),
    ),
}


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        _app(sys.argv[1:2])(prog_name="checkback")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        from checkback.cli.screen import harmless

        if not _explains_itself(error):
            raise
        print("checkback:", *harmless(str(error)).split(), file=sys.stderr)
        sys.exit(1)


def _explains_itself(error: Exception) -> bool:
    from core.errors import Refused
    from storage.errors import StorageError

    return isinstance(error, Refused | StorageError | OSError)


def _app(asked_for: list[str]) -> typer.Typer:
    app = typer.Typer(
        help="When an agent in chat says it will check back, it does.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for panel, commands in _COMMANDS.items():
        for command in commands:
            app.command(
                command.name,
                short_help=command.summary,
                rich_help_panel=panel,
                # Whatever follows the program's name is the program's.
                context_settings={"allow_interspersed_args": command.name != "run"},
            )(_load(command) if command.name in asked_for else _only_listed)
    return app


def _load(command: _Command) -> Callable[..., None]:
    module, _, name = command.function.partition(".")
    # What an import leaves behind stays, so collecting it over and over only delays the start.
    usual = gc.get_threshold()
    gc.set_threshold(5000, 10**6)
    function: Callable[..., None] = getattr(import_module(f"{__name__}.{module}"), name)
    gc.freeze()
    gc.set_threshold(*usual)
    return function


def _only_listed() -> None:
    raise typer.BadParameter("the command must come first")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("checkback", version("checkback"))
        raise typer.Exit


def _options(
    _: Annotated[
        bool,
        typer.Option("--version", help="Print the version.", callback=_print_version),
    ] = False,
) -> None:
    pass
