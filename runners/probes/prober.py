"""Chooses the watch that a probe asks for, and turns every failure into a reading."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from aiohttp.abc import AbstractResolver

from core.clock import Clock
from core.errors import NotAllowed, Refused
from core.ports.probe import LOOK_TIMEOUT, Probe, Reading, Verdict
from core.ports.remotes import OutOfReach, find_host
from runners.probes.access import WatchAccess
from runners.probes.addresses import is_plainly_private
from runners.probes.alternatives import unquote
from runners.probes.command import CommandWatch
from runners.probes.conditions import State, read_condition
from runners.probes.failures import Broken, Outage
from runners.probes.file import FileWatch
from runners.probes.github.api import GitHub
from runners.probes.github.endings import read_ending
from runners.probes.github.watch import GitHubWatch, read_link
from runners.probes.outages import own_memory, ride_out
from runners.probes.process import ProcessWatch
from runners.probes.remote import RemoteCommandWatch, RemoteFileWatch, RemoteProcessWatch
from runners.probes.url import UrlWatch, read_url
from runners.probes.web import OPERATORS_ONLY, Web, origin
from runners.ssh.connection import RequestFailed
from runners.ssh.remote import SshRemote

log = logging.getLogger(__name__)


class Watch(Protocol):
    @property
    def subject(self) -> str:
        """What a finding calls the thing watched, in place of the "It" that begins a summary."""

    def describe(self) -> str:
        """What is waited on. Raises `Refused` if the condition does not suit the target."""

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        """Raises `Broken` or `Refused`. A reading with no memory keeps the earlier one."""


class Probes:
    """A `Prober`. `environment` is what commands run with, and names operators' proxies."""

    def __init__(
        self,
        clock: Clock,
        environment: Mapping[str, str],
        access: WatchAccess | None = None,
        *,
        protected: Sequence[Path] = (),
        jobs_folder: Path | None = None,
        remotes: Mapping[str, SshRemote] | None = None,
        resolver: AbstractResolver | None = None,
        time_limit: float = 20.0,
    ) -> None:
        """`time_limit` is the seconds that one request or one command may take.

        No file watch may look inside `protected`, except at the logs in `jobs_folder`.
        """
        self._protected = protected
        self._jobs_folder = jobs_folder
        self._remotes = remotes or {}
        self._clock = clock
        self._environment = environment
        self._time_limit = time_limit
        self._web = Web(environment, time_limit, resolver)
        self._access = access = access or WatchAccess()
        self._github = self._public_github = GitHub(
            self._web, clock, access.github_token, access.github_api_url
        )
        if access.github_token:
            needs = "an operator to list it in CHECKBACK_GITHUB_REPOS"
            self._public_github = GitHub(self._web, clock, None, access.github_api_url, needs)

    def describe(self, probe: Probe, *, operator: bool, workdir: Path | None = None) -> str:
        folder = workdir.absolute() if workdir else Path()
        watch = self._watch(probe, operator, folder, strict=True)
        if isinstance(watch, FileWatch):
            watch.require_allowed()
        return watch.describe() + _on(probe)

    async def look(
        self, probe: Probe, memory: Mapping[str, Any], *, operator: bool, workdir: Path
    ) -> Reading:
        own, outage = own_memory(memory), False
        try:
            reading = await self._look(probe, own, operator, workdir.absolute())
        except Refused as refusal:
            reading = Reading(Verdict.REFUSED, str(refusal))
        except Broken as failure:
            reading = Reading(Verdict.BROKEN, str(failure), not_before=failure.not_before)
            outage = isinstance(failure, Outage)
        except Exception as error:
            log.exception("A %s probe failed", probe.kind)
            reading = Reading(Verdict.BROKEN, f"Looking failed with {type(error).__name__}.")
        reading = replace(reading, memory=reading.memory or own)
        return ride_out(reading, memory, self._clock.now(), outage=outage)

    async def close(self) -> None:
        await self._web.close()

    async def _look(
        self, probe: Probe, memory: Mapping[str, Any], operator: bool, workdir: Path
    ) -> Reading:
        watch = self._watch(probe, operator, workdir, strict=False)
        watch.describe()
        try:
            async with asyncio.timeout(LOOK_TIMEOUT - 1):
                return _with_subject(await watch.look(memory), watch.subject + _on(probe))
        except OutOfReach as failure:
            raise Outage(failure.about(probe.remote or "")) from None
        except RequestFailed as error:
            raise Broken(f"Looking{_on(probe)} failed: {error}.") from None
        except TimeoutError:
            raise Outage(f"Looking{_on(probe)} took too long.") from None

    def _watch(self, probe: Probe, operator: bool, workdir: Path, *, strict: bool) -> Watch:
        if probe.kind != "url" and not operator:
            raise NotAllowed(f"Only operators can watch a {probe.kind}.")
        target = probe.target.strip()
        if not target:
            raise Refused(f"Say which {probe.kind} to watch.")
        remote = find_host(self._remotes, probe.remote) if probe.remote else None
        if probe.kind == "url":
            if remote:
                raise Refused("A URL is watched from Checkback's own machine, so name no host.")
            return self._url_watch(target, probe.until, operator, strict=strict)
        until = read_condition(probe.until, strict=strict)
        match probe.kind:
            case "command":
                until = until or State.SUCCEEDED
                command = (target, until, workdir, self._environment, self._time_limit, self._clock)
                return RemoteCommandWatch(*command, remote) if remote else CommandWatch(*command)
            case "file":
                name, until = unquote(target), until or State.PRESENT
                file = (name, until, workdir, self._protected, self._jobs_folder, self._clock)
                return RemoteFileWatch(*file, remote) if remote else FileWatch(*file)
            case "process":
                process = (target, until or State.ENDED)
                return RemoteProcessWatch(*process, remote) if remote else ProcessWatch(*process)

    def _url_watch(self, target: str, words: str, operator: bool, *, strict: bool) -> Watch:
        url = read_url(target)
        link = read_link(url, self._github.sites)
        if link:
            until = read_ending(words, is_pull=bool(link.pull), strict=strict)
        else:
            until = read_condition(words, strict=strict)
        if link and (until is None or isinstance(until, State)):
            with_token = operator or self._access.members_may_read(link.repo)
            github = self._github if with_token else self._public_github
            return GitHubWatch(github, self._clock, link, until or State.ENDED)
        if not operator and is_plainly_private(url.host or ""):
            raise NotAllowed(OPERATORS_ONLY)
        headers = self._access.headers_for(origin(url)) if operator else {}
        return UrlWatch(self._web, self._clock, url, until or State.UP, operator, headers)


def _on(probe: Probe) -> str:
    return f" on {probe.remote}" if probe.remote else ""


def _with_subject(reading: Reading, subject: str) -> Reading:
    """Name the subject in a final summary, which is posted by itself.

    Other summaries appear on the card, which already names it.
    """
    if reading.verdict in (Verdict.NOT_YET, Verdict.BROKEN):
        return reading
    first, _, rest = reading.summary.partition(" ")
    summary = f"{subject} {rest}" if first == "It" else f"{subject}: {reading.summary}"
    return replace(reading, summary=summary)
