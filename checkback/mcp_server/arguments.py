"""The tools' arguments: the engine's own, with `to`.

A docstring is its tool's description. They differ from the engine's since nothing can wake an agent
that runs elsewhere: the news goes to a person.
"""

from typing import Annotated

from pydantic import Field

from core.turns.tools import callbacks, check_ins, costs, files, jobs, schedules
from core.turns.tools.calls import Arguments

To = Annotated[
    str | None,
    Field(
        description="The chat to report to: me, slack:CHANNEL, telegram:CHAT, discord:CHANNEL or "
        "google_chat:SPACE. Leave out for the user's direct chat, or else Checkback's page."
    ),
]


class StartJob(jobs.StartJob):
    """Run a shell command in the background, in this folder. It outlives you and any restart.
    Checkback posts its progress to the user's chat, and pings them with its exit."""

    to: To = None


class JobStatus(jobs.JobStatus):
    """See how a job is doing, with its progress and the time left if they are known."""

    job_id: str | None = Field(None, description="Leave out to list the running jobs.")


class Watch(check_ins.Watch):
    """Have Checkback probe something, and ping the user when a condition is met, the thing fails
    or stalls, or a deadline passes. It goes on after you have ended."""

    to: To = None


class CreateCallback(callbacks.CreateCallback):
    """Get a URL that work on another machine, in CI or in cron calls when it ends. Its report or
    the deadline pings the user."""

    to: To = None


class ListCheckIns(check_ins.ListCheckIns):
    """List the open check-ins and watches of every conversation."""


class CreateSchedule(schedules.CreateSchedule):
    """Speak later, once or again and again. 'words' posts the text as a reminder that pings the
    user. 'work' gives Checkback's own agent a turn with the text as its task."""

    to: To = None


class ListSchedules(schedules.ListSchedules):
    """List the reminders and scheduled work of every conversation."""


class ReadUsage(costs.ReadUsage):
    """See the tokens and money that Checkback's own agents have used, and the daily budgets."""


class ReadAudit(costs.ReadAudit):
    """See who has lately run, approved, stopped or changed what, in every conversation."""


class SendFile(files.SendFile):
    """Post a file of up to 20 MB, such as a plot, a report or a log, to the user's chat."""

    to: To = None


class PostMessage(Arguments):
    """Post Markdown to the user's chat now, such as when your work is done or needs them."""

    text: str = Field(min_length=1)
    ping: bool = Field(True, description="False for routine news that can wait.")
    to: To = None
