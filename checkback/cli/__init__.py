"""The `checkback` command."""

import sys

import typer

from checkback.cli import serve
from core.errors import Refused

app = typer.Typer(
    help="When an agent in chat says it will check back, it does.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)


@app.callback()
def _options() -> None:
    pass


def main() -> None:
    try:
        app()
    except Refused as refusal:
        print(f"checkback: {refusal}", file=sys.stderr)
        sys.exit(1)
