"""A watch on a workflow run, one of its jobs, or a pull request."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from yarl import URL

from core.clock import Clock
from core.ports.probe import Reading, Verdict
from runners.probes.conditions import State
from runners.probes.failures import Broken
from runners.probes.github import api
from runners.probes.github.api import GitHub, Task
from runners.probes.github.checks import read_checks
from runners.probes.github.endings import refusal
from runners.probes.github.quota import RateLimited

_LINK = re.compile(
    r"/(?P<repo>[\w-]+/[\w.-]+)/(?:pull/(?P<pull>\d+)"
    r"|actions/runs/(?P<run>\d+)(?P<attempt>/attempts/\d+)?(?:/job/(?P<job>\d+))?)(?!\w)",
    re.A,
)
_STALL_MINUTES_IDLE, _STALL_MINUTES_RUNNING = 30, 60
_MINUTES_TO_START = 10  # After that, a check may have been removed or filtered out.
_NAMES_SHOWN = 3
_ENDINGS = {
    "success": "passed",
    "neutral": "finished",
    "skipped": "was skipped",
    "cancelled": "was cancelled",
    "timed_out": "timed out",
    "action_required": "needs someone's approval or action",
    "startup_failure": "could not start",
    "stale": "went stale",
}


@dataclass(frozen=True, slots=True)
class Link:
    repo: str
    pull: str | None
    run: str | None
    attempt: str | None
    job: str | None


def read_link(url: URL, sites: set[str]) -> Link | None:
    match = _LINK.match(url.path) if url.host in sites else None
    return Link(**match.groupdict()) if match else None


@dataclass(frozen=True, slots=True)
class GitHubWatch:
    github: GitHub
    clock: Clock
    link: Link
    until: State

    @property
    def subject(self) -> str:
        link = self.link
        if link.pull:
            return f"{link.repo}#{link.pull}"
        return f"Job {link.job} of {link.repo}" if link.job else f"Run {link.run} of {link.repo}"

    def describe(self) -> str:
        link = self.link
        if self.until is State.MERGED and link.pull:
            return f"{link.repo}#{link.pull} to be merged"
        if self.until not in (State.ENDED, State.SUCCEEDED, State.FAILED, State.UP):
            raise refusal(is_pull=bool(link.pull))
        if link.pull:
            return f"the checks of {link.repo}#{link.pull} to finish"
        what = f"job {link.job}" if link.job else f"run {link.run}"
        return f"{what} of {link.repo} to finish"

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        try:
            if self.link.pull:
                reading, tasks = await self._pull_request(memory)
            else:
                reading, tasks = await (self._job() if self.link.job else self._run())
        except RateLimited:
            summary = "GitHub's rate limit is reached, so I am waiting for it to lift."
            return Reading(Verdict.NOT_YET, summary, not_before=self.github.quota.next_look)
        except Broken as failure:
            failure.not_before = self.github.quota.next_look  # Refusals spend the quota too.
            raise
        if reading.verdict is not Verdict.NOT_YET:
            # If it had ended before the first look, the time since its start is not its duration.
            return reading if "state" in memory else replace(reading, series=None)
        if self.until is not State.MERGED:
            reading = self._with_stall_check(reading, tasks, memory)
        return replace(reading, not_before=self.github.quota.next_look)

    def _with_stall_check(
        self, reading: Reading, tasks: Sequence[Task], memory: Mapping[str, Any]
    ) -> Reading:
        """Remember when a job or step last moved, and call it stalled if that is long ago."""
        parts = [part for task in tasks for part in (task, *task.steps)]
        running = sum(part.status == "in_progress" for part in parts)
        state = [reading.started_at, len(parts), sum(part.done for part in parts), running]
        moved_at = memory["moved_at"] if memory.get("state") == state else self.clock.now()
        reading = replace(reading, memory={**reading.memory, "state": state, "moved_at": moved_at})
        minutes = _STALL_MINUTES_RUNNING if running else _STALL_MINUTES_IDLE
        if self.clock.now() - moved_at < minutes * 60:
            return reading
        summary = f"{reading.summary} Nothing has moved for over {minutes} minutes."
        return replace(reading, verdict=Verdict.STALLED, summary=summary)

    async def _run(self) -> tuple[Reading, list[Task]]:
        path = self._path(f"actions/runs/{self.link.run}{self.link.attempt or ''}")
        run = await self.github.get(path, api.Run)
        jobs = await self.github.jobs(path)
        reading = _of_task(run, jobs, "jobs")
        return self._in_series(reading, run.workflow_id, run.run_started_at), jobs

    async def _job(self) -> tuple[Reading, list[Task]]:
        job = await self.github.get(self._path(f"actions/jobs/{self.link.job}"), Task)
        reading = _of_task(job, job.steps, "steps")
        return self._in_series(reading, f"job:{job.name}", job.started_at), [job]

    async def _pull_request(self, memory: Mapping[str, Any]) -> tuple[Reading, list[Task]]:
        pull = await self.github.get(self._path(f"pulls/{self.link.pull}"), api.PullRequest)
        if pull.state == "closed" and not pull.merged:
            return Reading(Verdict.FAILED, "It was closed without being merged."), []
        if self.until is State.MERGED:
            if pull.merged:
                return Reading(Verdict.MET, "It was merged."), []
            return Reading(Verdict.NOT_YET, "It is open."), []

        found = await read_checks(self.github, self.link.repo, pull.head.sha)
        checks, tally = found.tasks, _tally(found.tasks, "checks")
        now, sha = self.clock.now(), pull.head.sha
        pushed_at = memory["pushed_at"] if memory.get("sha") == sha else now
        missing = sorted(set(memory.get("names", ())) - found.names)
        absent = f" Seen earlier, but not on this commit: {_list_first_few(missing)}."
        if failed := _causes([check for check in checks if check.failed]):
            log = _where_to_read(failed[0])
            failed[0] = await self._with_steps(failed[0])
            summary = f"{_failures(failed)} {tally}.{log}"
            reading = Reading(Verdict.FAILED, summary, fraction=_fraction_done(checks))
        elif not all(check.done for check in checks):
            reading = Reading(Verdict.NOT_YET, f"{tally}.", fraction=_fraction_done(checks))
        elif pull.mergeable_state == "dirty" and not pull.merged:
            summary = "It has a merge conflict, so GitHub starts no pull request workflow."
            reading = Reading(Verdict.FAILED, f"{summary} {tally}." if checks else summary)
        elif not checks:
            reading = Reading(Verdict.NOT_YET, "No check has started.")
        elif missing and now - pushed_at < _MINUTES_TO_START * 60:
            reading = Reading(Verdict.NOT_YET, f"{tally}.{absent}")
        else:
            summary = _passed(checks) + (absent if missing else "")
            reading = Reading(Verdict.MET, summary, fraction=1.0)
        seen = {"sha": sha, "pushed_at": pushed_at, "names": sorted({*found.names, *missing})}
        reading = replace(reading, memory=seen)
        if found.unseen and not failed:
            reading = replace(reading, summary=f"{reading.summary} I cannot see {found.unseen}.")
        started = min((check.started_at for check in checks if check.started_at), default=None)
        return self._in_series(reading, "checks", started), checks

    async def _with_steps(self, check: Task) -> Task:
        """A check made by Actions shares its id with its job. Other checks have no steps."""
        if isinstance(check, api.CheckRun):
            with suppress(Broken, RateLimited):  # The failure can be reported without its steps.
                return await self.github.get(self._path(f"actions/jobs/{check.id}"), Task)
        return check

    def _path(self, rest: str) -> str:
        return f"repos/{self.link.repo}/{rest}"

    def _in_series(self, reading: Reading, name: object, started: datetime | None) -> Reading:
        if started is None:
            return reading
        series = f"github:{self.link.repo.lower()}:{name}"
        return replace(reading, series=series, started_at=started.timestamp())


def _of_task(task: Task, parts: Sequence[Task], noun: str) -> Reading:
    name = task.name or "The run"
    failures = _failures([part for part in parts if part.failed])
    if task.failed:
        return Reading(Verdict.FAILED, f"{name} {_ending(task)}. {failures}".strip())
    if task.done:
        return Reading(Verdict.MET, f"{name} {_ending(task)}: {_tally(parts, noun)}.", fraction=1.0)
    if task.status == "waiting":
        summary = f"{name} is waiting for a deployment to be approved."
    else:
        summary = f"{name}: {_tally(parts, noun)}." if parts else f"{name} is queued."
    return Reading(Verdict.NOT_YET, f"{summary} {failures}".strip(), fraction=_fraction_done(parts))


def _passed(checks: Sequence[Task]) -> str:
    skipped = [check.name or "unnamed" for check in checks if check.conclusion == "skipped"]
    if len(skipped) == len(checks):
        return f"No check ran: all were skipped ({_list_first_few(skipped)})."
    aside = f", {len(skipped)} of them skipped ({_list_first_few(skipped)})" if skipped else ""
    return f"The checks passed: {_tally(checks, 'checks')}{aside}."


def _ending(task: Task) -> str:
    return _ENDINGS.get(task.conclusion or "neutral", "failed")


def _tally(tasks: Sequence[Task], noun: str) -> str:
    left = [task.name or "unnamed" for task in tasks if not task.done]
    tally = f"{len(tasks) - len(left)} of {len(tasks)} {noun} done"
    return f"{tally}, {len(left)} left ({_list_first_few(left)})" if left else tally


def _causes(failed: list[Task]) -> list[Task]:
    """Jobs that were cancelled because another failed are not the news."""
    return [task for task in failed if task.conclusion != "cancelled"] or failed


def _where_to_read(check: Task) -> str:
    run = f" It is in run {check.run_id}." if check.run_id else ""
    return f"{run} See {check.html_url}" if check.html_url else run


def _failures(failed: list[Task]) -> str:
    phrases = []
    for task in _causes(failed):
        step = next((s for s in task.steps if s.failed), None)
        phrases.append(f"“{task.name}” {_ending(task)}" + (f" at “{step.name}”" if step else ""))
    return f"{_list_first_few(phrases)}." if phrases else ""


def _list_first_few(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _fraction_done(tasks: Sequence[Task]) -> float | None:
    """How much is done, counting an unfinished job by its steps."""
    shares = [1.0 if task.done else _fraction_done(task.steps) or 0.0 for task in tasks]
    return sum(shares) / len(shares) if shares else None
