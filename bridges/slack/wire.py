"""The parts of Slack's JSON that the bridge reads."""

from decimal import Decimal
from typing import Any

from pydantic import AliasPath, BaseModel, ConfigDict, Field, JsonValue

# Other subtypes are edits, joins, topic changes and the like.
_SPOKEN = {None, "file_share", "thread_broadcast", "me_message"}
_SYSTEM_USERS = {"USLACK", "USLACKBOT"}


class Identity(BaseModel):
    user_id: str
    user: str
    team: str
    team_id: str
    enterprise_id: str | None = None
    bot_id: str | None = None
    scopes: frozenset[str] | None = None  # None if the reply did not list them


class Profile(BaseModel):
    display_name: str | None = None
    real_name: str | None = None


class User(BaseModel):
    name: str = ""
    tz: str | None = None
    is_bot: bool = False
    team_id: str | None = None
    enterprise_id: str | None = Field(
        default=None, validation_alias=AliasPath("enterprise_user", "enterprise_id")
    )
    profile: Profile = Profile()

    @property
    def shown_name(self) -> str:
        return self.profile.display_name or self.profile.real_name or self.name


class File(BaseModel):
    id: str = ""
    file_access: str = ""  # with "check_file_info", as in Slack Connect, only `id` is given
    name: str | None = None
    mimetype: str | None = None
    size: int | None = None
    subtype: str | None = None
    mode: str | None = None
    url_private: str = ""


class Lenient(BaseModel):
    """Other apps write these, and Slack passes on their numbers and nulls where text belongs."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class AttachmentField(Lenient):
    title: str | None = None
    value: str | None = None


class Attachment(Lenient):
    """A forward, a link's preview, a pasted table, or an app's card."""

    is_share: bool = False
    is_msg_unfurl: bool = False
    author_id: str | None = None
    author_name: str | None = None
    ts: str | None = None
    pretext: str | None = None
    title: str | None = None
    title_link: str | None = None
    text: str | None = None
    fallback: str | None = None
    footer: str | None = None
    from_url: str | None = None
    image_url: str | None = None
    fields: list[AttachmentField] = []
    blocks: JsonValue = None
    actions: JsonValue = None
    message_blocks: JsonValue = Field(
        default=None, validation_alias=AliasPath("message_blocks", 0, "message", "blocks")
    )
    files: list[File] = []

    @property
    def is_message(self) -> bool:
        return self.is_share or self.is_msg_unfurl

    @property
    def sent_at(self) -> float | None:
        return float(self.ts) if self.ts and self.ts.replace(".", "", 1).isdecimal() else None


class Metadata(BaseModel):
    event_payload: dict[str, Any] = {}


class Message(BaseModel):
    ts: str
    thread_ts: str | None = None
    subtype: str | None = None
    user: str | None = None
    user_team: str | None = None
    team: str | None = None
    bot_id: str | None = None
    username: str | None = None  # an app may choose one for each post
    bot_name: str | None = Field(default=None, validation_alias=AliasPath("bot_profile", "name"))
    text: str = ""
    blocks: list[dict[str, JsonValue]] = []
    attachments: list[Attachment] = []
    files: list[File] = []
    metadata: Metadata = Metadata()
    edited_at: float | None = Field(default=None, validation_alias=AliasPath("edited", "ts"))

    @property
    def moment(self) -> Decimal:
        return Decimal(self.ts)

    @property
    def root(self) -> str:
        return self.thread_ts or self.ts

    @property
    def author(self) -> str | None:
        """The user who wrote it, unless Slack itself did. With a `bot_id`, it may be a bot."""
        return self.user if self.subtype in _SPOKEN and self.user not in _SYSTEM_USERS else None

    @property
    def is_spoken(self) -> bool:
        """By a person or an app, unlike Slack's notices."""
        return self.subtype in {*_SPOKEN, "bot_message"} and self.user not in _SYSTEM_USERS

    @property
    def all_files(self) -> list[File]:
        """Its own, then those of what it forwards."""
        return [*self.files, *(file for each in self.attachments for file in each.files)]

    @property
    def author_team(self) -> str | None:
        return self.user_team or self.team


class Command(BaseModel):
    channel_id: str
    user_id: str
    user_name: str = ""
    team_id: str | None = None
    text: str = ""
    trigger_id: str
    response_url: str


class Presser(BaseModel):
    id: str
    username: str = ""
    team_id: str | None = None


class Container(BaseModel):
    channel_id: str = ""  # the Home tab has none
    thread_ts: str | None = None


class Action(BaseModel):
    action_id: str
    action_ts: str


class Press(BaseModel):
    user: Presser
    container: Container
    actions: tuple[Action]
    response_url: str = ""


class Shortcut(BaseModel):
    user: Presser
    channel_id: str = Field(validation_alias=AliasPath("channel", "id"))
    message: Message
    action_ts: str
    response_url: str


class Invitation(BaseModel):
    user: str
    channel: str
    inviter: str = ""
    event_ts: str
