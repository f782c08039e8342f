"""The tools' arguments: the engine's own, with `to`.

A docstring is its tool's description. They differ from the engine's since not every agent that runs
elsewhere can be woken. Each result says who gets the news.
"""

from typing import Annotated

from pydantic import Field

from core.turns.tools import callbacks, check_ins, costs, files, jobs, questions, schedules
from core.turns.tools.calls import Arguments

To = Annotated[
    str | None,
    Field(
        description="The chat to report to: me, slack:CHANNEL, telegram:CHAT, discord:CHANNEL or "
        "google_chat:SPACE. Leave out for the user's direct chat, or else Checkback's page."
    ),
]


class ScheduleCheckIn(check_ins.ScheduleCheckIn):
    """Be woken after a delay, to look at something that you are waiting on and report. Call it
    whenever you say that you will check back. It works even if this terminal is closed."""

    to: To = None


class AskQuestions(questions.AskQuestions):
    """Ask the user in their chat, for when they may be away from this terminal. Then end your
    turn: the answers wake you. Options are shown as buttons, and they can also type an answer."""

    to: To = None


class StartJob(jobs.StartJob):
    """Run a shell command in the background, in this folder. It outlives you and any restart.
    Its exit wakes you if you can be woken, and pings the user in their chat."""

    to: To = None


class JobStatus(jobs.JobStatus):
    """See how a job is doing, with its progress and the time left if they are known."""

    job_id: str | None = Field(None, description="Leave out to list the running jobs.")


class Watch(check_ins.Watch):
    """Have Checkback probe something, and ping the user when a condition is met, the thing fails
    or stalls, or a deadline passes. That wakes you, if you can be woken."""

    to: To = None


class CreateCallback(callbacks.CreateCallback):
    """Get a URL that work on another machine, in CI or in cron calls when it ends. Its report or
    the deadline pings the user, and wakes you if you can be woken."""

    to: To = None


class ListCheckIns(check_ins.ListCheckIns):
    """List the open check-ins and watches of every conversation."""


class CreateSchedule(schedules.CreateSchedule):
    """Speak later, once or again and again. 'words' posts the text as a reminder that pings the
    user. 'work' gives a turn with the text as its task: to you if you can be woken, or else to
    Checkback's own agent."""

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
