"""Raising the limit on open files, because each running job, look and client holds one."""

import resource

# The usual limit is 1,024, or 256 on macOS, which allows no more than this. Jobs inherit it, and
# some programs are slow to start under a much higher one.
_WANTED = 10_240


def raise_open_file_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
