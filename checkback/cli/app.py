"""The list of commands, and the parser of the command line."""

from dataclasses import dataclass
from typing import Annotated

import typer

from checkback.cli.loading import load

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


def build_app(asked_for: list[str]) -> typer.Typer:
    """Only the module of the command that was asked for is imported."""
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
            )(load(command.function) if command.name in asked_for else _only_listed)
    return app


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
