"""The parts of Slack's JSON that the bridge reads."""

from decimal import Decimal
from typing import Any

from pydantic import BaseModel

# Other subtypes are edits, joins, topic changes and the like.
_SPOKEN = {None, "file_share", "thread_broadcast", "me_message"}


class Identity(BaseModel):
    user_id: str
    user: str
    team: str
    bot_id: str | None = None
    scopes: frozenset[str] | None = None  # None if the reply did not list them


class Profile(BaseModel):
    display_name: str | None = None
    real_name: str | None = None


class User(BaseModel):
    name: str = ""
    tz: str | None = None
    profile: Profile = Profile()


class File(BaseModel):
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
        """The person who wrote it, unless a bot or Slack itself did."""
        spoken = self.subtype in _SPOKEN and not self.bot_id and self.user != "USLACKBOT"
        return self.user if spoken else None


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
