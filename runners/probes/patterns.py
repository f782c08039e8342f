"""People's regular expressions, which can take for ever and so run in a process of their own."""

import json
import re
import signal
import subprocess
import sys
import warnings
from collections.abc import Sequence

from core.errors import Refused
from runners.probes.failures import Broken

TIME_LIMIT = 2.0

# The timer is the child's own, so it also ends if the service is killed meanwhile.
_SEARCH = """
import itertools, json, re, signal, sys
patterns, text, most, seconds = json.load(sys.stdin)
signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
searches = (itertools.islice(re.finditer(p, text, re.MULTILINE), most) for p in patterns)
print([[match.start(), index] for index, search in enumerate(searches) for match in search])
"""


def require_valid(pattern: str) -> str:
    if re.search(r"\[:[a-z]+:\]", pattern):
        raise Refused(r"Classes such as [:digit:] are not supported. Write \d, \s, \w or [a-z].")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise Refused(f"/{pattern}/ is not a regular expression: {error}.") from None
    return pattern


def find_patterns(patterns: Sequence[str], text: str, most: int) -> list[tuple[int, int]]:
    """Where each pattern matches, `most` times at most, and its index. This blocks."""
    search = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _SEARCH],
        input=json.dumps([patterns, text, most, TIME_LIMIT]).encode(),
        capture_output=True,
        check=False,
    )
    if search.returncode == -signal.SIGVTALRM:
        raise Broken(f"The regular expression took over {TIME_LIMIT:g} s. Try a simpler one.")
    search.check_returncode()
    return [(start, index) for start, index in json.loads(search.stdout)]
