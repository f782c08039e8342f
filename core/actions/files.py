"""Posting files as the bot, and asking a job's host for the files that only it can read."""

import json
from collections.abc import Sequence

from core import wording
from core.actions.common import acted, require_requester
from core.errors import Refused
from core.model import agents
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.model.pings import PingReason
from storage.states import MessageKind
from storage.tables import Job, Message, StoredFile
from storage.transaction import Transaction

_TO_ATTACH, _LOG_ASKED = "job_attach:", "job_log:"  # prefixes of keys that end in a job's id


def send(
    here: Conversation,
    agent_id: str,
    text: str,
    files: Sequence[StoredFile],
    *,
    ping: Sequence[str] = (),
    subject_id: str | None = None,
) -> Message:
    """Post files in the agent's name. They must come from `uploads.keep_to_send`."""
    author = agents.author(here, agent_id)
    return here.post(
        MessageKind.REPLY,
        text,
        files=files,
        ping=ping,
        reason=PingReason.OTHER,
        author=author,
        subject_id=subject_id,
    )


def attach_on_exit(here: Conversation, job: Job, patterns: Sequence[str]) -> None:
    if patterns:
        here.tx.remember(_TO_ATTACH + job.id, json.dumps(patterns))


def patterns_to_attach(job: Job, tx: Transaction) -> list[str]:
    return list(json.loads(tx.recall(_TO_ATTACH + job.id) or "[]"))


def mark_attached(job: Job, tx: Transaction) -> bool:
    """Note that the job's files have been posted. False if that was noted before."""
    return tx.forget(_TO_ATTACH + job.id)


def ask_for_log(here: Conversation, actor: Actor, job: Job) -> str:
    require_requester(actor, job.requester_id, "have a job's log posted")
    posted = (file for post in here.tx.messages.about(here.id, job.id, []) for file in post.files)
    if any(file["name"] == log_name(job) for file in posted):
        raise Refused(f"The log of “{wording.shorten(job.command, 80)}” has been posted already.")
    acted(here, actor)
    here.remove_buttons(lambda _, button: button.action == f"log:{job.id}")
    here.tx.remember(_LOG_ASKED + job.id, job.host)
    here.tx.signal("jobs", job.id)
    if job.host != here.ctx.host:
        return "The log comes as soon as the machine that ran the job can send it."
    return "The log is on its way."


def logs_asked_of(host: str, tx: Transaction) -> list[str]:
    """The ids of this host's jobs whose full logs somebody has asked for."""
    return [job_id for job_id, where in tx.recall_all(_LOG_ASKED).items() if where == host]


def mark_log_sent(job: Job, tx: Transaction) -> bool:
    """Note that the job's log has been posted. False if that was noted before."""
    return tx.forget(_LOG_ASKED + job.id)


def log_name(job: Job) -> str:
    return f"job-{job.id}.log"
