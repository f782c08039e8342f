"""Replies that were reported. A report holds nothing of who said what around it."""

from typing import Literal

from pydantic import Field

from core.api.forms import Form, Number
from core.api.operations import reads, writes_in
from core.api.overview import version
from core.api.responses import Reports, ReportView
from core.errors import NotFound
from core.model.context import Context
from core.model.conversation import Conversation
from storage.columns import new_id
from storage.states import MessageKind
from storage.tables import Report
from storage.transaction import Transaction


class NewReport(Form):
    message_id: Number
    reason: Literal["hateful", "sexual", "violence", "dangerous", "misleading", "other"]
    note: str = Field("", max_length=5000)


@writes_in
def add(here: Conversation, asked: NewReport) -> ReportView:
    """Report a reply to the operator."""
    reply = here.message(asked.message_id)
    if reply is None or reply.kind not in (MessageKind.REPLY, MessageKind.STATUS):
        raise NotFound("There is no such reply in this conversation.")
    report = Report(
        id=new_id("r"), reply=reply.text, reason=asked.reason, note=asked.note, version=version()
    )
    return ReportView.model_validate(here.tx.add(report))


@reads
def listed(_: Context, tx: Transaction) -> Reports:
    """List the reports."""
    return Reports(reports=list(map(ReportView.model_validate, tx.every(Report))))
