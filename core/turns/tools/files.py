"""The tool that sends a file."""

import hashlib

from pydantic import Field

from core.actions import files
from core.errors import NotAllowed
from core.model import limits, uploads
from core.model.conversation import Conversation
from core.turns.tools import approvals
from core.turns.tools.calls import Arguments, Call, ToolSpec
from storage.tables import Turn


class SendFile(Arguments):
    """Post a file of up to 20 MB to the chat, with `text` as its caption."""

    path: str = Field(min_length=1, max_length=4096)
    text: str | None = None


async def _send(call: Call, asked: SendFile) -> str:
    async def approve(outside: str) -> None:
        if why := await approvals.refusal_of_access(call.live, f"Send {outside}"):
            raise NotAllowed(why)

    def post(here: Conversation, turn: Turn) -> str:
        # After a crash or an error the agent may ask again for what it has already sent.
        if any(step.result == sent for step in here.tx.steps.of([turn.id])):
            return f"{file['name']} was already sent in this turn, and was not sent again."
        files.send(here, turn.agent_id, asked.text or "", [file])
        return sent

    ctx = call.live.ctx
    limits.require_size(ctx, asked.text or "")
    content = await ctx.disk.read(asked.path, call.agent.workdir, approve)
    file = await uploads.keep_to_send(ctx, asked.path, content)
    digest = hashlib.sha256(content).hexdigest()[:8]
    sent = f"Sent {file['name']} ({len(content):,} bytes, SHA-256 {digest})."
    return await call.commit(post)


TOOLS = (ToolSpec("send_file", SendFile, _send),)
