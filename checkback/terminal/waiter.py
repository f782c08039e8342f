"""Claude Code's background hook: `python -m checkback.terminal.waiter HOME`.

It waits for news. Exiting with code 2 then starts a turn in the terminal, with what it printed.
"""

import fcntl
import json
import os
import selectors
import sys
from contextlib import suppress
from pathlib import Path

from runners.terminal.mailbox import Mailbox

_WAKES = 2
_CHECK_PARENT_EVERY = 60.0  # a terminal that is killed tells its hooks nothing


def wait(mailbox: Mailbox) -> str | None:
    """Wait for news. Returns None if the session ends, or if another hook is already waiting."""
    parent = os.getppid()
    mailbox.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        os.mkfifo(mailbox.bell, 0o600)
    with (
        (mailbox.folder / f"waiting-{parent}").open("w") as lock,
        selectors.DefaultSelector() as ringing,
    ):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        # It is opened for writing too, so that reading it never meets an end of file.
        bell = os.open(mailbox.bell, os.O_RDWR | os.O_NONBLOCK)
        ringing.register(bell, selectors.EVENT_READ)
        while os.getppid() == parent:
            opener = mailbox.opener()
            is_ours = opener is not None and opener.pid == parent  # and not another terminal's
            if is_ours and (news := mailbox.read("news")) and mailbox.remove("news"):
                return str(news["text"])
            if ringing.select(_CHECK_PARENT_EVERY):
                with suppress(BlockingIOError):  # the session is open in two terminals
                    os.read(bell, 1024)
                if mailbox.opener() is None:
                    break
    return None


def main() -> None:
    # `claude -p` and the SDKs end with their turn, and would only be held up.
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"):
        return
    if news := wait(Mailbox(Path(sys.argv[1]), json.load(sys.stdin.buffer)["session_id"])):
        sys.stderr.buffer.write(news.encode(errors="replace"))
        sys.exit(_WAKES)


if __name__ == "__main__":
    main()
