"""The first thing that runs on another machine: it stores the modules that follow, and runs them.

Any Python 3 can read this, so that an old one gets as far as saying so.
"""

import importlib
import json
import os
import sys
from pathlib import Path

OLDEST = (3, 8)


def main() -> None:
    if sys.version_info < OLDEST:
        sys.exit("its python3 is too old: " + sys.version.split()[0])
    sent = json.loads(sys.stdin.buffer.readline())
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "checkback")
    code = state / "code" / sent["version"]
    try:
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, source in sent["files"].items():
            _store(code / name, source.encode())
    except OSError as error:
        sys.exit("it cannot keep files in " + str(state) + ": " + str(error.strerror))
    sys.path.insert(0, str(code))
    importlib.import_module("runners.ssh.far_side").serve(state)


def _store(path: Path, source: bytes) -> None:
    """Write the file atomically, since another node may be connecting at the same moment."""
    if not (path.exists() and path.read_bytes() == source):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix("." + str(os.getpid()))
        draft.write_bytes(source)
        draft.replace(path)


if __name__ == "__main__":
    main()
