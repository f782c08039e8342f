"""A stored message, as the post that a bridge is given."""

from core import wording
from core.model import people, to_view
from core.model.context import Context
from core.model.file_links import LINK_LASTS
from core.parsing.replies import State
from core.ports.bridge import Attachment, Button, Mention, Post, Section
from storage.queries.outbox import Outgoing
from storage.states import MessageKind
from storage.tables import StoredFile

CHIPS: dict[str | None, str] = {
    State.DONE: "✅ Done",
    State.FAILED: "❌ Failed",
    State.NEEDS_ANSWER: "❓ Needs your answer",
    State.WAITING: "🔄 Working in background",
    State.BLOCKED: "⛔ Blocked",
    State.CONTINUING: "➡️ Continuing",
}


def post_of(ctx: Context, message: Outgoing, platform: str) -> Post:
    text, folded = message.text, []
    if glance := to_view.glance(message):
        text = f"**At a glance**\n\n{glance.summary}"
        folded = [Section("Details", glance.details), Section("Progress notes", glance.notes)]
    if message.author_name:
        text = f"**{wording.escape(message.author_name)}:**\n\n{text}"
    attachments, files = _attachments(ctx, message)
    chip = None if message.kind == MessageKind.NOTICE else CHIPS.get(message.state)
    small_print = " · ".join(filter(None, [chip, message.label, *files]))
    return Post(
        text=text,
        folded=tuple(section for section in folded if section.text.strip()),
        footer="  \n".join(filter(None, [small_print, message.card])),
        buttons=tuple(Button(label, action) for label, action in message.buttons),
        pings=tuple(
            Mention(person_id.partition(":")[2], name)
            for person_id, name in message.pings
            if people.platform_of(person_id) == platform
        ),
        files=attachments,
    )


def _attachments(ctx: Context, message: Outgoing) -> tuple[tuple[Attachment, ...], list[str]]:
    """The files that go out with it, and a line of small print for each that does not."""
    attachments, named = [], []
    for stored in message.files:
        file, name = ctx.stored_file(stored), f"📎 {wording.escape(stored['name'])}"
        if message.kind == MessageKind.PERSON:
            named.append(name)
        elif not file.path.is_file():
            named.append(f"{name} could not be sent: it is no longer in the uploads")
        else:
            size, instead = file.path.stat().st_size, _whereabouts(ctx, message, stored)
            attachments.append(Attachment(file.name, file.media_type, file.path, size, instead))
    return tuple(attachments), named


def _whereabouts(ctx: Context, message: Outgoing, file: StoredFile) -> str:
    """Times count from the message's own, so that every rendering gives the same words."""
    name = wording.escape(file["name"])
    if ctx.file_links is None:
        return f"📎 {name} cannot be uploaded here. It is in this conversation on Checkback's page."
    expires_at = int(message.created_at + LINK_LASTS)
    until = wording.moment(expires_at, None, message.created_at)
    return f"📎 [{name}]({ctx.file_links.url(file, expires_at)}) (the link works until {until})"
