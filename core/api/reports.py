"""Replies that were reported. A report holds nothing of who said what around it."""

from typing import Literal

from pydantic import Field
from sqlmodel import select

from core.api.forms import Form, Number
from core.api.operations import reads, writes_room
from core.api.overview import version
from core.errors import NotFound
from core.model.context import Context
from core.model.conversation import Room
from core.model.views import View
from storage.columns import new_id
from storage.tables import Report
from storage.transaction import Transaction


class NewReport(Form):
    message_id: Number
    reason: Literal["hateful", "sexual", "violence", "dangerous", "misleading", "other"]
    note: str = Field("", max_length=5000)


class ReportView(View):
    id: str
    reply: str
    reason: str
    note: str
    version: str


class Reports(View):
    reports: list[ReportView]


@writes_room
def add(room: Room, asked: NewReport) -> ReportView:
    """Report a reply to the operator."""
    reply = room.message(asked.message_id)
    if reply is None or reply.kind not in ("reply", "status"):
        raise NotFound(f"There is no reply {asked.message_id} in this conversation.")
    note = room.ctx.secrets.redact(asked.note)
    report = Report(
        id=new_id("r"), reply=reply.text, reason=asked.reason, note=note, version=version()
    )
    return ReportView.model_validate(room.tx.add(report))


@reads
def listed(_: Context, tx: Transaction) -> Reports:
    """List the reports."""
    return Reports(reports=list(map(ReportView.model_validate, tx.all(select(Report)))))
