"""What a message points to: the one that it replies to or quotes, or the one that it forwards."""

from dataclasses import replace

from telegram import (
    ExternalReplyInfo,
    Message,
    MessageOrigin,
    MessageOriginChannel,
    MessageOriginChat,
    MessageOriginHiddenUser,
    MessageOriginUser,
    User,
)

from bridges.quotes import author, lines, link
from bridges.telegram.text import as_typed, with_marks
from bridges.telegram.uploads import unreadable_in, uploads_of
from core.ports.bridge import Quote, Relation, Upload


def key_of(message: Message, me: User) -> str:
    # Each bot numbers the messages of a private chat afresh.
    return f"{me.id}:{message.chat_id}:{message.message_id}"


def replied_to(message: Message) -> Message | None:
    """In a topic, a message that replies to nothing names the topic's opening."""
    earlier = message.reply_to_message
    return earlier if earlier and not earlier.forum_topic_created else None


def quotes_of(message: Message, me: User) -> tuple[Quote, ...]:
    if origin := message.forward_origin:
        text, sent_at = _spelled_out(message, me), origin.date.timestamp()
        return (Quote(Relation.FORWARDS, _origin_name(origin), text, sent_at=sent_at),)
    part = with_marks(message.quote.text, message.quote.entities or (), me) if message.quote else ""
    if elsewhere := message.external_reply:
        # Of a message in another chat or topic, Telegram gives only the part that is quoted.
        name, sent_at = _origin_name(elsewhere.origin), elsewhere.origin.date.timestamp()
        return (Quote(Relation.REPLIES_TO, name, part or _described(elsewhere), sent_at=sent_at),)
    if earlier := replied_to(message):
        text, sent_at = part or _spelled_out(earlier, me), earlier.date.timestamp()
        return (Quote(Relation.REPLIES_TO, _author(earlier), text, key_of(earlier, me), sent_at),)
    return ()


def quoted_uploads(message: Message) -> tuple[Upload, ...]:
    source = message if message.forward_origin else message.external_reply or replied_to(message)
    uploads = uploads_of(source, message.get_bot()) if source else ()
    # A voice note counts as the sender's own words, and these are somebody else's.
    return tuple(replace(upload, voice=False) for upload in uploads)


def _spelled_out(message: Message, me: User) -> str:
    """A bot often keeps the link to its news in a button, or in the preview alone."""
    text = as_typed(message, me)
    rows = message.reply_markup.inline_keyboard if message.reply_markup else ()
    buttons = [link(button.text, button.url) for row in rows for button in row if button.url]
    preview = message.link_preview_options and message.link_preview_options.url
    hidden = preview if isinstance(preview, str) and preview not in text else None
    return lines(text, *buttons, hidden) or _described(message)


def _described(message: Message | ExternalReplyInfo) -> str:
    return f"[{what}]" if (what := unreadable_in(message)) else ""


def _author(message: Message) -> str:
    if message.forward_origin:
        return _origin_name(message.forward_origin)
    if message.sender_chat:
        return message.sender_chat.effective_name or ""
    return _name(message.from_user) if message.from_user else ""


def _origin_name(origin: MessageOrigin) -> str:
    match origin:
        case MessageOriginUser():
            return _name(origin.sender_user)
        case MessageOriginHiddenUser():
            return origin.sender_user_name
        case MessageOriginChat(sender_chat=chat) | MessageOriginChannel(chat=chat):
            return chat.effective_name or ""
    return ""


def _name(user: User) -> str:
    return author(user.full_name, is_bot=user.is_bot)
