"""The tool for work that reports in from elsewhere."""

from pydantic import Field

from core.actions import callbacks
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.parsing.expectations import Expectation
from core.turns.tools.calls import Arguments, Call, ToolSpec
from storage.tables import Turn

HOW_TO_REPORT = (
    "`./job; curl --retry 5 --retry-connrefused URL/$?` reports its exit code, and a POST's body "
    "is its output. `URL/start` and `URL/log` are optional."
)


class CreateCallback(Arguments):
    """Get a URL that work on another machine, in CI or in cron calls when it ends. That or the
    deadline wakes you."""

    waiting_on: str = Field(min_length=1, max_length=500)
    deadline_seconds: float | None = Field(None, gt=0, description="A day if left out.")
    every_seconds: float | None = Field(
        None, gt=0, description="Makes it a heartbeat, which pings when a report is missed."
    )
    grace_seconds: float | None = Field(None, ge=0)


async def _create(call: Call, asked: CreateCallback) -> str:
    def create(here: Conversation, turn: Turn) -> str:
        times = asked.deadline_seconds, asked.every_seconds, asked.grace_seconds
        wait, url = callbacks.expect(here, Actor.agent(turn), Expectation(asked.waiting_on, *times))
        how = " ".join(filter(None, [HOW_TO_REPORT, callbacks.url_warning(here.ctx)]))
        return (
            f"Callback {wait.id} has the URL {url}\n{how} If a person must "
            "add it, give them the command in code marks. Set no check-in for this."
        )

    call.live.armed.set()
    return await call.commit(create)


TOOLS = (ToolSpec("create_callback", CreateCallback, _create),)
