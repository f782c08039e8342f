"""Google Chat's two event shapes, classic and add-on, read into one."""

from datetime import datetime

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, JsonValue
from pydantic.alias_generators import to_camel

# Where an add-on's event keeps its details, and what a classic app's calls the same thing.
ADD_ON_PAYLOADS = {
    "messagePayload": "MESSAGE",
    "appCommandPayload": "APP_COMMAND",
    "buttonClickedPayload": "CARD_CLICKED",
    "addedToSpacePayload": "ADDED_TO_SPACE",
    "removedFromSpacePayload": "REMOVED_FROM_SPACE",
}


class Wire(BaseModel):
    """Google's JSON, which leaves out empty fields. Events carry tokens, so errors quote none."""

    model_config = ConfigDict(alias_generator=to_camel, frozen=True, hide_input_in_errors=True)


class User(Wire):
    name: str = ""
    display_name: str = ""
    type: str = ""


class Space(Wire):
    name: str = ""
    display_name: str = ""
    type: str = ""
    space_type: str = ""
    space_threading_state: str = ""
    single_user_bot_dm: bool = False

    @property
    def direct(self) -> bool:
        """One person and the app. The app can also be a guest in two people's direct messages."""
        return self.single_user_bot_dm or self.type == "DM"

    @property
    def threaded(self) -> bool:
        return not (
            self.direct
            or self.space_type in ("DIRECT_MESSAGE", "GROUP_CHAT")
            or self.space_threading_state == "UNTHREADED_MESSAGES"
        )


class Annotation(Wire):
    type: str = ""
    mentioned: User | None = Field(None, validation_alias=AliasPath("userMention", "user"))
    link: str = Field(default="", validation_alias=AliasPath("richLinkMetadata", "uri"))


class Attachment(Wire):
    content_name: str = "file"
    content_type: str = "application/octet-stream"
    resource: str = Field(
        default="", validation_alias=AliasPath("attachmentDataRef", "resourceName")
    )


class Snapshot(Wire):
    """All but `sender` and `text` come only with a forward."""

    sender: str = ""
    text: str = ""
    formatted_text: str = ""
    annotations: tuple[Annotation, ...] = ()
    attachments: tuple[Attachment, ...] = ()


class Quoted(Wire):
    name: str = ""
    quote_type: str = ""
    snapshot: Snapshot = Field(Snapshot(), validation_alias="quotedMessageSnapshot")


class Message(Wire):
    name: str
    sender: User = User()
    space: Space = Space()
    thread: str = Field(default="", validation_alias=AliasPath("thread", "name"))
    create_time: datetime | None = None
    thread_reply: bool = False
    text: str = ""
    argument_text: str | None = None
    slash_command: JsonValue = None
    annotations: tuple[Annotation, ...] = ()
    attachment: tuple[Attachment, ...] = ()
    formatted_text: str = ""
    quoted: Quoted | None = Field(None, validation_alias="quotedMessageMetadata")
    attached_gifs: JsonValue = None
    cards: JsonValue = None
    cards_v2: JsonValue = None
    client_assigned_message_id: str = ""

    @property
    def sent_at(self) -> float | None:
        return self.create_time.timestamp() if self.create_time else None


class Common(Wire):
    parameters: dict[str, str] = Field(default_factory=dict)
    zone: str = Field(default="", validation_alias=AliasPath("timeZone", "id"))


def _in_either_shape(name: str) -> AliasChoices:
    in_payloads = (AliasPath("chat", payload, name) for payload in ADD_ON_PAYLOADS)
    return AliasChoices(name, *in_payloads, AliasPath("chat", name))


class Event(Wire):
    type: str = ""
    chat: dict[str, JsonValue] = Field(default_factory=dict, repr=False)
    event_time: JsonValue = Field(None, validation_alias=_in_either_shape("eventTime"))
    user: User = Field(User(), validation_alias=_in_either_shape("user"))
    space: Space | None = Field(None, validation_alias=_in_either_shape("space"))
    message: Message | None = Field(None, validation_alias=_in_either_shape("message"))
    # An add-on that is added by a mention or a command gets that as a second event.
    interaction_add: bool = Field(False, validation_alias=_in_either_shape("interactionAdd"))
    common: Common = Field(Common(), validation_alias=AliasChoices("common", "commonEventObject"))

    @property
    def kind(self) -> str:
        """The classic name for what happened."""
        kinds = (kind for payload, kind in ADD_ON_PAYLOADS.items() if payload in self.chat)
        return next(kinds, self.type)
