"""Why a connection failed and what mends it, from what `ssh` printed."""

import re

from core.ports.remotes import OutOfReach
from core.wording import shorten

_LOG_IN = "As Checkback's user, run `{ssh}`"
_KNOWN = {
    r"IDENTIFICATION HAS CHANGED|host key for .* has changed": (
        "its host key has changed",
        f"Find out why. If that is expected: {_LOG_IN}, and follow its advice.",
    ),
    r"Host key verification failed": (
        "its host key is not known",
        f"{_LOG_IN} once, and compare the fingerprint before you accept it.",
    ),
    r"Permission denied \(|Too many authentication failures": (
        "it refused the login",
        "Add a key of Checkback's user there, as `ssh-copy-id` does. Checkback cannot type a "
        "password, so a key with a passphrase has to be in an agent that SSH_AUTH_SOCK names.",
    ),
    r"Could not resolve hostname": (
        "its name is not known",
        "Correct `ssh` in agents.toml, or add the name to ~/.ssh/config.",
    ),
    r"(\S+: line \d+: Bad configuration option:|Bad owner or permissions on) \S+": (
        "",
        "Correct that file, until `{ssh}` logs in.",
    ),
    r"python3: (command )?not found|not found: python3|Unknown command:? .?python3": (
        "it has no python3",
        "Install Python 3.8 or later there, on the PATH that `{ssh} python3 -V` gets.",
    ),
    r"its python3 is too old: \S+": (
        "",
        "Put Python 3.8 or later first on the PATH that `{ssh} python3 -V` gets.",
    ),
    r"it cannot keep files in .*": ("", "Make room there, or set XDG_STATE_HOME for that login."),
}
_OTHERWISE = "See that it is up and that sshd runs there. `{ssh}` has to log in without a question."


def explain(printed: str, ssh: str) -> OutOfReach:
    """`ssh` is the command with which a person would log in."""
    for pattern, (cause, fix) in _KNOWN.items():
        if found := re.search(pattern, printed, re.IGNORECASE):
            return OutOfReach(cause or found[0], fix.format(ssh=ssh))
    last = printed.strip().rpartition("\n")[2].removeprefix("ssh: ").rstrip(".")
    return OutOfReach(shorten(last, 200) or "the connection ended", _OTHERWISE.format(ssh=ssh))
