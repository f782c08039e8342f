"""The parts of Slack's JSON that the bridge reads."""

from decimal import Decimal
from typing import Any

from pydantic import AliasPath, BaseModel, Field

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


class File(BaseModel):
    id: str = ""
    file_access: str = ""  # with "check_file_info", as in Slack Connect, only `id` is given
    name: str | None = None
    mimetype: str | None = None
    size: int | None = None
    subtype: str | None = None
    url_private: str = ""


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
    text: str = ""
    files: list[File] = []
    metadata: Metadata = Metadata()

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
    def author_team(self) -> str | None:
        return self.user_team or self.team


class Command(BaseModel):
    channel_id: str
    user_id: str
    user_name: str = ""
    text: str = ""
    trigger_id: str
    response_url: str


class Presser(BaseModel):
    id: str
    username: str = ""
    team_id: str | None = None


class Container(BaseModel):
    channel_id: str
    thread_ts: str | None = None


class Action(BaseModel):
    action_id: str
    action_ts: str


class Press(BaseModel):
    user: Presser
    container: Container
    actions: tuple[Action]
    response_url: str
