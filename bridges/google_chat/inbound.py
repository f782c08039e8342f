"""Google Chat's events, as the engine hears them."""

from collections.abc import Awaitable, Callable
from functools import cache
from zoneinfo import available_timezones

from bridges.google_chat.places import new_thread_for, place_in, thread_of
from bridges.google_chat.text import listed, spelled_out, typed
from bridges.google_chat.wire import Attachment, Event, Message, User
from bridges.quotes import lines
from core.ports.bridge import (
    BadRequest,
    Commanded,
    Incoming,
    Joined,
    Mentioned,
    Place,
    Pressed,
    Quote,
    Relation,
    Said,
    Sender,
    Upload,
)

COMMAND = "/checkin"
ACTION_PARAMETER = "action"  # an add-on is never told which function a button named

Download = Callable[[str], Awaitable[bytes]]

_zones = cache(available_timezones)


def translate(event: Event, download: Download) -> tuple[Incoming, Place] | None:
    """What a person did and where, or None if the event is of no interest."""
    message = event.message
    if message is None:
        return None
    pressed = event.kind == "CARD_CLICKED"
    user = event.user if pressed or event.user.name else message.sender
    space = event.space or message.space
    if user.type == "BOT" or not user.name or not space.name:
        return None
    sender = _sender(event, user)
    place = place_in(space, message.thread)
    if pressed:
        action = event.common.parameters.get(ACTION_PARAMETER)
        key = f"{message.name} {user.name} {event.event_time} {action}"
        return (Pressed(key, sender, action), place) if action else None
    # A classic app that is added by a mention or a command gets that message with the news.
    if event.kind in ("MESSAGE", "APP_COMMAND", "ADDED_TO_SPACE") and message.sender.type != "BOT":
        return _written(event, message, place, sender, download), place
    return None


def joined(event: Event) -> Joined | None:
    """An app that is added by a request answers that, and needs no greeting."""
    if event.kind != "ADDED_TO_SPACE" or event.message or event.interaction_add:
        return None
    if not (event.space and event.space.name and event.user.name):
        return None
    key = f"joined {event.space.name} {event.event_time}"
    return Joined(key, place_in(event.space), _sender(event, event.user))


def quotes_in(message: Message) -> tuple[Quote, ...]:
    if not (quoted := message.quoted):
        return ()
    seen = quoted.snapshot
    words = spelled_out(seen.text, seen.formatted_text, seen.annotations)
    text = lines(words, *listed(seen.attachments))
    author = "" if seen.sender.startswith("users/") else seen.sender
    if quoted.quote_type == "FORWARD":
        return (Quote(Relation.FORWARDS, author, text),) if text else ()
    return (Quote(Relation.REPLIES_TO, author, text, quoted.name),) if text else ()


def _sender(event: Event, user: User) -> Sender:
    zone = event.common.zone
    name = user.display_name or user.name
    return Sender(user.name, name, zone if zone and zone in _zones() else None)


def _written(
    event: Event, message: Message, place: Place, sender: Sender, download: Download
) -> Said | Commanded:
    text, sent_at = typed(message), message.sent_at
    if event.kind == "APP_COMMAND" or message.slash_command is not None:
        top_level = thread_of(place) is not None and not message.thread_reply
        arguments = text.removeprefix(COMMAND).strip()
        if top_level:  # only its sender sees a command, so its thread is no place for shared work
            place = new_thread_for(message.name, place)
        return Commanded(
            message.name, place, sender, arguments, top_level, sent_at, _mentioned(message)
        )
    files = (*message.attachment, *(message.quoted.snapshot.attachments if message.quoted else ()))
    # Google passes on nothing but mentions and direct messages, so each is addressed to the app.
    return Said(
        message.name,
        place,
        sender,
        text,
        uploads=tuple(_upload(file, download, alone=not text) for file in files),
        mentions_person=any(a.mentioned and a.mentioned.type != "BOT" for a in message.annotations),
        sent_at=sent_at,
        quotes=quotes_in(message),
        unreadable=_unreadable(message),
        mentioned=_mentioned(message),
    )


def _mentioned(message: Message) -> tuple[Mentioned, ...]:
    """Chat takes every app's mention out of the words, so only people and @all are left."""
    users = (each.mentioned for each in message.annotations if each.mentioned)
    return tuple(
        Mentioned(
            f"@{user.display_name}",
            None if user.name in ("", "users/all") else Sender(user.name, user.display_name),
        )
        for user in users
        if user.type != "BOT" and user.display_name
    )


def _unreadable(message: Message) -> str:
    if message.quoted and not quotes_in(message):
        return "a quoted message whose words Chat did not pass on"
    return "a GIF" if message.attached_gifs else ""


def _upload(file: Attachment, download: Download, alone: bool) -> Upload:
    async def fetch() -> bytes:
        if not file.resource:
            raise BadRequest("Google Drive files are closed to Chat apps; upload the file itself")
        return await download(file.resource)

    # Nothing marks a voice message as one: it is a recording that comes without words.
    voice = alone and file.content_type.startswith("audio/")
    return Upload(file.content_name, file.content_type, None, fetch, voice)
