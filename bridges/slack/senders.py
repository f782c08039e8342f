"""Who is behind a Slack event, where the event alone does not tell."""

from bridges.slack.people import People
from bridges.slack.wire import Identity, Message
from core.ports.bridge import Inbox

_OUTSIDER = "This bot takes requests only from people of its own organisation."
_UNCONFIRMED = "Slack did not tell me which organisation you belong to. Please try again."


class Senders:
    def __init__(self, inbox: Inbox, bot: Identity, people: People) -> None:
        self._inbox = inbox
        self._people = people
        self._own = {bot.team_id, bot.enterprise_id} - {None}

    async def is_person(self, message: Message) -> bool:
        """What an app posts with a person's token has a `bot_id` too, so the profile decides."""
        if not message.bot_id:
            return True
        if not (message.user and await self._inbox.admits(message.user)):
            return False
        profile = await self._people.profile(message.user)
        return profile is not None and not profile.is_bot

    async def refusal(self, user_id: str, team: str | None) -> str | None:
        """Why the sender is turned away. `slack:*` must not reach across Slack Connect."""
        if team in self._own or not await self._inbox.admits("*"):
            return None
        profile = await self._people.profile(user_id)
        if profile is None:
            return _UNCONFIRMED
        # In Enterprise Grid, one organisation has many workspaces.
        return None if self._own & {profile.team_id, profile.enterprise_id} else _OUTSIDER
