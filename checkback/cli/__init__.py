"""The `checkback` command."""

import io
import sys

from checkback.cli.loading import load

INTERRUPTED = 130


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        from checkback.cli.screen import harmless

        if not _explains_itself(error):
            raise
        print("checkback:", *harmless(str(error)).split(), file=sys.stderr)
        sys.exit(1)


def _run(arguments: list[str]) -> None:
    if arguments == ["serve"]:
        # There is nothing to parse, and the service would keep Typer in memory for months.
        load("serve.serve")()
    else:
        from checkback.cli.app import build_app

        build_app(arguments[:1])(prog_name="checkback")


def _explains_itself(error: Exception) -> bool:
    from core.errors import Refused
    from storage.errors import StorageError

    return isinstance(error, Refused | StorageError | OSError)
