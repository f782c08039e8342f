"""The checks of a commit: the latest attempt of each, from wherever GitHub reports it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from runners.probes.github import api
from runners.probes.github.api import GitHub, Run, Task


@dataclass(frozen=True, slots=True)
class Checks:
    tasks: list[Task]
    names: set[str]  # of the tasks, and of the workflows that they belong to
    unseen: str | None  # what the token may not read


async def read_checks(github: GitHub, repo: str, sha: str) -> Checks:
    checks: list[api.CheckRun] | None = None
    with suppress(api.Hidden):  # fine-grained tokens cannot be given the Checks permission
        pages = await github.pages(f"repos/{repo}/commits/{sha}/check-runs", api.CheckRuns)
        checks = [check for page in pages for check in page.check_runs]
    unseen = "checks from apps other than Actions" if checks is None else None
    try:
        lists = await github.pages(f"repos/{repo}/actions/runs", api.Runs, head_sha=sha)
    except api.Hidden:
        if checks is None:
            raise
        lists, unseen = [], "workflow runs"
    runs = [run for page in lists for run in page.workflow_runs]

    tasks: list[Task] = []
    for run in _latest_runs(runs):
        if checks is None:
            jobs = await github.jobs(f"repos/{repo}/actions/runs/{run.id}")
        else:
            jobs = _latest_checks([check for check in checks if check.belongs_to(run)])
        tasks += [task.model_copy(update={"run_id": run.id}) for task in _of_workflow(run, jobs)]
    tasks += _latest_checks([c for c in checks or () if not any(map(c.belongs_to, runs))])
    # Older CI services report statuses instead. This lists only the latest of each.
    for combined in await github.pages(f"repos/{repo}/commits/{sha}/status", api.Statuses):
        for status in combined.statuses:
            stage = "in_progress" if status.state == "pending" else "completed"
            name, link = status.context, status.target_url
            tasks.append(Task(name=name, status=stage, conclusion=status.state, html_url=link))
    return Checks(tasks, {task.name for task in (*tasks, *runs) if task.name}, unseen)


def _latest_runs(runs: Sequence[Run]) -> list[Run]:
    """A run replaces an earlier one of its workflow and event. A re-run keeps its id."""

    def order(run: Run) -> tuple[bool, float, int]:
        return not run.done, run.run_started_at.timestamp() if run.run_started_at else 0, run.id

    return list({(run.workflow_id, run.event): run for run in sorted(runs, key=order)}.values())


def _latest_checks(checks: Sequence[api.CheckRun]) -> list[Task]:
    ordered = sorted(checks, key=lambda check: check.id)
    return list({(check.app and check.app.id, check.name): check for check in ordered}.values())


def _of_workflow(run: Run, jobs: Sequence[Task]) -> list[Task]:
    """The run's jobs, and the run itself if the jobs do not show its state.

    A run that needs approval or could not start has no jobs, and a job that needs another may
    not be listed yet.
    """
    jobs = [job for job in jobs if not (job.failed and _is_being_retried(job, run))]
    if run.failed:
        shown = any(job.failed for job in jobs)
    else:
        shown = bool(jobs) if run.done else not all(job.done for job in jobs)
    return jobs if shown else [*jobs, run]


def _is_being_retried(job: Task, run: Run) -> bool:
    """An earlier attempt's job stays listed until the new attempt reaches it."""
    if run.run_attempt == 1 or run.failed or not run.run_started_at:
        return False
    return job.started_at is None or job.started_at < run.run_started_at
