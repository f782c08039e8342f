"""Google Chat's events, as the engine hears them."""

from collections.abc import Awaitable, Callable
from functools import cache
from zoneinfo import available_timezones

from bridges.google_chat.places import new_thread_for, place_in, thread_of
from bridges.google_chat.wire import Attachment, Event, Message
from core.ports.bridge import (
    BadRequest,
    Commanded,
    Incoming,
    Place,
    Pressed,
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
    zone = event.common.zone
    sender = Sender(
        user.name, user.display_name or user.name, zone if zone and zone in _zones() else None
    )
    place = place_in(space, message.thread)
    if pressed:
        action = event.common.parameters.get(ACTION_PARAMETER)
        key = f"{message.name} {user.name} {event.event_time} {action}"
        return (Pressed(key, sender, action), place) if action else None
    # A classic app that is added by a mention or a command gets that message with the news.
    if event.kind in ("MESSAGE", "APP_COMMAND", "ADDED_TO_SPACE") and message.sender.type != "BOT":
        return _written(event, message, place, sender, download), place
    return None


def _written(
    event: Event, message: Message, place: Place, sender: Sender, download: Download
) -> Said | Commanded:
    text = _typed(message)
    sent_at = message.create_time.timestamp() if message.create_time else None
    if event.kind == "APP_COMMAND" or message.slash_command is not None:
        top_level = thread_of(place) is not None and not message.thread_reply
        arguments = text.removeprefix(COMMAND).strip()
        if top_level:  # only its sender sees a command, so its thread is no place for shared work
            place = new_thread_for(message.name, place)
        return Commanded(message.name, place, sender, arguments, top_level, sent_at)
    # Google passes on nothing but mentions and direct messages, so each is addressed to the app.
    return Said(
        message.name,
        place,
        sender,
        text,
        uploads=tuple(_upload(file, download, alone=not text) for file in message.attachment),
        mentions_person=any(a.mentioned and a.mentioned.type != "BOT" for a in message.annotations),
        sent_at=sent_at,
    )


def _typed(message: Message) -> str:
    if message.argument_text is not None:
        return message.argument_text.strip()
    # `argumentText` is left out when nothing remains of the text once the app's name is gone.
    names_app = any(a.mentioned and a.mentioned.type == "BOT" for a in message.annotations)
    return "" if names_app else message.text.strip()


def _upload(file: Attachment, download: Download, alone: bool) -> Upload:
    async def fetch() -> bytes:
        if not file.resource:
            raise BadRequest("Google Drive files are closed to Chat apps; upload the file itself")
        return await download(file.resource)

    # Nothing marks a voice message as one: it is a recording that comes without words.
    voice = alone and file.content_type.startswith("audio/")
    return Upload(file.content_name, file.content_type, None, fetch, voice)
