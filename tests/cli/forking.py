"""`checkback` as a real process that is forked with its imports done, which take seconds."""

import multiprocessing
import os
import sys
import time
from unittest import mock

from checkback.cli import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "pytest",  # each fork runs the top of the main module again
        *(f"checkback.cli.{name}" for name in ("app", "serve", "run", "chat", "setup", "data")),
        "bridges.telegram.bridge",
    ]
)


def fork(words, cwd, env, streams, patches):
    """`streams` are the connections that become its stdin, stdout and stderr."""
    process = _FORKS.Process(target=_become_checkback, args=(words, cwd, env, streams, patches))
    process.start()
    return process


def _become_checkback(words, cwd, env, streams, patches):
    for name, value in patches.items():
        mock.patch(name, value).start()
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.argv = ["checkback", *words]
    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(n, mode) for n, mode in enumerate("rww"))
    main()
