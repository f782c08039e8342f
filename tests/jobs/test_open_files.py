"""A service that has many files open, or can open no more."""

import asyncio
import os
import resource
from contextlib import ExitStack, contextmanager

import pytest

from checkback.open_files import raise_open_file_limit
from core.clock import Clock
from core.ports.probe import Probe, Verdict
from runners.jobs import folder
from runners.jobs.host import LocalJobHost
from runners.probes.prober import Probes

ENVIRONMENT = {"PATH": os.environ["PATH"]}


@contextmanager
def limited_to(most):
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)


async def test_jobs_run_and_stop_with_over_1024_files_open(tmp_path):
    host = LocalJobHost(tmp_path / "jobs")
    with limited_to(1024), ExitStack() as stack:
        raise_open_file_limit()
        for _ in range(1100):
            stack.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        await host.launch("short", "echo fine; exit 3", tmp_path, ENVIRONMENT)
        await host.launch("long", "exec sleep 100", tmp_path, ENVIRONMENT)
        await host.stop("long")
        short, long = await host.wait("short"), await host.wait("long")
    assert (short.code, (await host.output("short", 100)).text, long.signal) == (3, "fine", 15)


async def test_with_no_file_left_a_job_is_not_lost_and_a_kill_is_not_dropped(tmp_path):
    host = LocalJobHost(tmp_path / "jobs")
    await host.launch("j", "true", tmp_path, ENVIRONMENT)
    await host.wait("j")
    for ask in (folder.recorded_exit, folder.stop):
        with pytest.raises(OSError, match="Too many open files"), limited_to(1):
            ask(host.folder_of("j"))


async def test_with_no_file_left_a_site_does_not_pass_for_down(tmp_path):
    probes = Probes(Clock(), {})
    async with await asyncio.start_server(lambda _, out: out.close(), "127.0.0.1") as site:
        probe = Probe("url", f"http://127.0.0.1:{site.sockets[0].getsockname()[1]}", "down")
        await probes.look(probe, {}, operator=True, workdir=tmp_path)  # for what it imports
        with limited_to(1):
            reading = await probes.look(probe, {}, operator=True, workdir=tmp_path)
    await probes.close()
    assert (reading.verdict, "too many open files" in reading.summary) == (Verdict.BROKEN, True)
