"""`checkback run`. The job's output goes to stdout, and what Checkback says of it to stderr."""

import asyncio
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import aclosing, closing, suppress
from typing import Annotated

import typer

from checkback.cli.job_log import JobLog
from checkback.cli.markdown import drawn
from checkback.cli.screen import note
from checkback.cli.signals import Signalled, unless_signalled
from checkback.client import CHATS, Client, route
from checkback.client.here import job_place
from checkback.discovery import Mode
from checkback.secrets import find_secrets
from checkback.settings import configured_platforms
from core.api.responses import JobStory
from core.clock import Clock
from core.model.views import JobView, MessageView
from core.secrets import Secrets
from core.tasks import until_first
from runners.jobs.host import LocalJobHost

LOST = 125  # as `timeout` and `docker run` exit when the fault is not the command's

_LOOK_EVERY = 0.1
_SLOW_DELIVERY = 10.0
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")


def run(
    command: Annotated[
        list[str],
        typer.Argument(metavar="-- COMMAND...", help="A program and its arguments, or one line."),
    ],
    to: Annotated[
        str | None,
        typer.Option(
            metavar="CHAT",
            help="Report there and ping on exit: me, #name, a thread's link, telegram:CHAT, "
            "slack:CHANNEL, discord:CHANNEL or google_chat:SPACE.",
        ),
    ] = None,
    attach: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB",
            help="Post the files that match when it exits. Quote it, and repeat it for more.",
        ),
    ] = None,
    on: Annotated[
        str | None,
        typer.Option(metavar="HOST", help="Run it on this host of agents.toml, in its folder."),
    ] = None,
) -> None:
    """Run a command as a durable job in this folder, show its output, and exit with its code.

    The job outlives this terminal and the service. One quoted argument is a line for the shell.
    """
    raise typer.Exit(asyncio.run(_run(shell_line(command), to, on, attach or [])))


def shell_line(words: Sequence[str]) -> str:
    is_a_line = len(words) == 1 and not shutil.which(words[0])
    line = words[0] if is_a_line else shlex.join(words)
    # The line travels as JSON, so a byte that is not UTF-8 is left to the shell to make.
    quoted = "{}" if is_a_line else "'{}'"
    return _NOT_UTF_8.sub(
        lambda byte: quoted.format(f"\"$(printf '\\{ord(byte[0]) - 0xDC00:o}')\""), line
    )


async def _run(command: str, to: str | None, host: str | None, attach: list[str]) -> int:
    async with Client(Mode.SEND, note) as client:
        platforms = configured_platforms().values()
        secrets = find_secrets(client.settings, platforms, client.env_file_names)
        where = job_place(host, client.environment)
        place = await client.locate(to)
        job = await client.post(
            JobView,
            route(CHATS, place.conversation_id, "/jobs"),
            command=command,
            person_id=place.person_id,
            **where,
            **({"attach": attach} if attach else {}),  # an older service refuses the field
        )
        following = _Following(client, job, secrets)
        try:
            await unless_signalled(following.to_the_end())
        except Signalled as signalled:
            await following.say_what_is_left()
            return signalled.exit_code
        return _exit_code(following.job)


def _exit_code(job: JobView) -> int:
    if job.exit_signal:
        return 128 + job.exit_signal
    return LOST if job.exit_code is None else job.exit_code


class _Following:
    def __init__(self, client: Client, job: JobView, secrets: Secrets) -> None:
        self.job = job
        self._client = client
        self._clock = Clock()
        self._log = JobLog(LocalJobHost(client.settings.jobs_folder).folder_of(job.id))
        self._secrets = secrets
        self._changed = asyncio.Event()
        self._last_shown = 0

    async def to_the_end(self) -> None:
        with closing(self._log):
            story = await self._catch_up()
            if not story.told:
                await until_first(self._notice_changes(story.seq), self._until_told())
            await self._see_it_delivered()

    async def say_what_is_left(self) -> None:
        job_id, address = self.job.id, await self._client.discovery.find()
        if self.job.ended_at:
            note("\nThe job has ended. Its result stays in the outbox until it can be delivered.")
        else:
            note(f"\nThe job {job_id} keeps running. To kill it: checkback cancel {job_id}")
            note(f"To follow it: checkback chat --conversation {self.job.conversation_id}")
        if not (address and address.lasting):
            note("Nothing is reported until Checkback runs again: checkback serve")

    async def _notice_changes(self, after: int) -> None:
        async with aclosing(self._client.events(self.job.conversation_id, after)) as events:
            async for _ in events:
                self._changed.set()

    async def _until_told(self) -> None:
        while True:
            if await self._clock.wait(self._changed, _LOOK_EVERY):
                self._changed.clear()
                if (await self._catch_up()).told:
                    return
            else:
                self._print_output()

    async def _catch_up(self) -> JobStory:
        story = await self._client.get(JobStory, route("/api/jobs", self.job.id, "/story"))
        self.job = story.job
        self._print_output()
        for message in story.messages:
            if message.id > self._last_shown:
                self._last_shown = message.id
                _report(message)
        return story

    async def _see_it_delivered(self) -> None:
        """Wait until the result is posted, because an embedded service ends with this command."""
        slow_at = self._clock.steady() + _SLOW_DELIVERY
        while not (story := await self._catch_up()).delivered:
            if self._clock.steady() > slow_at:
                slow_at = float("inf")
                if await self._client.is_lasting():
                    note("The result has not been delivered yet. Checkback keeps trying.")
                    return
                note("Still trying to deliver the result. Ctrl-C leaves it to `checkback serve`.")
            await self._clock.sleep(2 * _LOOK_EVERY)
        if story.undeliverable:
            note(f"The result could not be delivered: {story.undeliverable}")

    def _print_output(self) -> None:
        if text := self._log.read(last=self.job.ended_at is not None):
            try:
                print(self._secrets.redact(text), end="", flush=True)
            except BrokenPipeError:  # as after `| head`; the exit code is still owed
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _report(message: MessageView) -> None:
    headline = message.text.partition("\n\n")[0]  # the rest quotes output that is already shown
    with suppress(BrokenPipeError):
        for part in filter(None, [headline, message.card]):
            print(drawn(part, sys.stderr), file=sys.stderr, flush=True)
