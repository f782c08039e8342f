"""The files that a job's host posts: those to attach when it exits, and its log when asked."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from core import wording
from core.actions import files
from core.errors import Refused
from core.model import uploads
from core.model.context import Context
from core.model.conversation import Conversation
from core.ports.bridge import MAX_FILE_BYTES
from storage.tables import Job, StoredFile
from storage.transaction import Transaction

_MOST_LOG_CHARS = MAX_FILE_BYTES // 4  # a character takes up to four bytes


async def send_attached(ctx: Context, job: Job) -> None:
    """Post a job's files. Call it before the exit is recorded, so they precede the ping."""
    if not (patterns := await ctx.db.read(partial(files.patterns_to_attach, job))):
        return
    workdir, kept, faults = Path(job.workdir), [], []
    disk = ctx.remotes[job.remote].disk if job.remote else ctx.disk
    paths: list[str] = []
    for pattern in patterns:
        try:
            found = await disk.matches(pattern, workdir)
        except Refused as refusal:
            faults.append(wording.escape(str(refusal)))
            continue
        paths += found
        if not found:
            faults.append(f"No file matches {wording.code(pattern)}.")
    paths = list(dict.fromkeys(paths))
    for path in paths[: uploads.MAX_FILES]:
        try:
            kept.append(await uploads.keep_to_send(ctx, path, await disk.read(path, workdir)))
        except Refused as refusal:
            faults.append(wording.escape(str(refusal)))
    if len(paths) > uploads.MAX_FILES:
        faults.append(f"Of {len(paths):,} files, only the first {uploads.MAX_FILES} are sent.")
    count = wording.counted(len(kept), "file")
    text = " ".join([f"{count} from {wording.command(job.command, job.remote)}.", *faults])
    await ctx.db.write(partial(_post_once, ctx, job, files.mark_attached, text, kept))


async def send_log_if_asked(ctx: Context, job: Job) -> None:
    if job.id not in await ctx.db.read(partial(files.logs_asked_of, ctx.host)):
        return
    log = (await ctx.jobs.output(job.id, _MOST_LOG_CHARS)).text
    command, kept = wording.code(job.command), []
    if not log:
        text, log = f"Only the end of the log of {command} is still kept.", job.tail
    elif len(log) > _MOST_LOG_CHARS * 0.99:  # it is cut between lines
        text = f"The end of the log of {command}, which is too long to send whole."
    else:
        text = f"The log of {command}."
    content = log.replace("\0", "").encode(errors="replace") + b"\n"
    try:
        kept.append(await uploads.keep_to_send(ctx, files.log_name(job), content, "text/plain"))
    except Refused as refusal:
        text = wording.escape(str(refusal))
    await ctx.db.write(partial(_post_once, ctx, job, files.mark_log_sent, text, kept))


def _post_once(
    ctx: Context,
    job: Job,
    mark: Callable[[Job, Transaction], bool],
    text: str,
    kept: Sequence[StoredFile],
    tx: Transaction,
) -> None:
    row = tx.lock(job.conversation_id)
    if mark(job, tx) and row:
        files.send(Conversation(ctx, tx, row), job.agent_id, text, kept, subject_id=job.id)
