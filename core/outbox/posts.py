"""A stored message, as the post that a bridge is given."""

from core import wording
from core.model import people, to_view
from core.parsing.replies import State
from core.ports.bridge import Button, Mention, Post, Section
from storage.states import MessageKind
from storage.tables import Message

CHIPS: dict[str | None, str] = {
    State.DONE: "✅ Done",
    State.FAILED: "❌ Failed",
    State.NEEDS_ANSWER: "❓ Needs your answer",
    State.WAITING: "🔄 Working in background",
    State.BLOCKED: "⛔ Blocked",
    State.CONTINUING: "➡️ Continuing",
}


def post_of(message: Message, platform: str) -> Post:
    text, folded = message.text, []
    if glance := to_view.glance(message):
        text = f"**At a glance**\n\n{glance.summary}"
        folded = [Section("Details", glance.details), Section("Progress notes", glance.notes)]
    if message.author_name:
        text = f"**{wording.escape(message.author_name)}:**\n\n{text}"
    files = [f"📎 {wording.escape(file['name'])}" for file in message.files]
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
    )
