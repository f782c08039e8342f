"""Callbacks and heartbeats."""

from pydantic import Field

from core.actions import callbacks
from core.api.forms import ForPerson, Words
from core.api.operations import StorageError, program, writes_in
from core.api.responses import CallbackView
from core.errors import NotFound
from core.model import to_view
from core.model.context import Context
from core.model.conversation import Conversation, lock
from core.parsing.expectations import Expectation
from core.waits.callback import Report as Report
from storage.transaction import Transaction


class NewCallback(ForPerson):
    waiting_on: Words = Field(max_length=500)
    deadline_seconds: float | None = Field(None, gt=0)
    every_seconds: float | None = Field(None, gt=0, description="Makes it a heartbeat.")
    grace_seconds: float | None = Field(None, ge=0)


@writes_in
def add(here: Conversation, asked: NewCallback) -> CallbackView:
    """Expect a report from elsewhere, at a URL that needs no token."""
    expectation = Expectation(
        asked.waiting_on.strip(), asked.deadline_seconds, asked.every_seconds, asked.grace_seconds
    )
    wait, url = callbacks.expect(here, program(here, asked.person_id), expectation)
    warning = callbacks.url_warning(here.ctx)
    return CallbackView(**dict(to_view.check_in(wait)), url=url, warning=warning)


async def take_report(ctx: Context, key: str, report: Report) -> None:
    def take(conversation_id: str, tx: Transaction) -> None:
        here = lock(ctx, tx, conversation_id)
        if row := tx.callbacks.with_key(key):  # read again, under the lock
            callbacks.take_report(here, row, report)

    try:
        known = await ctx.db.read(lambda tx: tx.callbacks.with_key(key))
        if known is None:
            raise NotFound("There is no such callback.")
        await ctx.db.write(lambda tx: take(known.conversation_id, tx))
    except StorageError:  # the report is lost, just as if the service had been down
        ctx.listener.since = ctx.listener.since and ctx.clock.now()
        raise
