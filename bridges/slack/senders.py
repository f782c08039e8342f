"""Who is behind a Slack event, where the event alone does not tell."""

from dataclasses import replace

from bridges.slack.directory import Directory
from bridges.slack.wire import Identity, Message
from core.ports.bridge import Inbox, Sender


class Senders:
    def __init__(self, inbox: Inbox, bot: Identity, directory: Directory) -> None:
        self._inbox = inbox
        self._directory = directory
        self._own = {bot.team_id, bot.enterprise_id} - {None}

    async def is_person(self, message: Message) -> bool:
        """What an app posts with a person's token has a `bot_id` too, so the profile decides."""
        if not message.bot_id:
            return True
        if not (message.user and await self._inbox.admits(message.user)):
            return False
        profile = await self._directory.profile(message.user)
        return profile is not None and not profile.is_bot

    async def find(
        self, user_id: str, team: str | None, handle: str = "", *, by_name: bool = False
    ) -> Sender:
        """Anyone whom neither the event nor a profile places in this organisation is external.

        A stranger's profile is read only if they addressed the bot `by_name`, so that the operator
        who may let them in sees who they are.
        """
        sender = Sender(user_id, handle or user_id, external=team not in self._own)
        # `external` is not passed, since the profile may still show that they belong here.
        is_wanted = by_name or await self._inbox.admits(user_id)
        user = await self._directory.profile(user_id) if is_wanted else None
        if user is None:
            return sender
        # In Enterprise Grid, one organisation has many workspaces.
        external = sender.external and not self._own & {user.team_id, user.enterprise_id}
        name = user.shown_name or user_id
        return replace(sender, name=name, zone=user.tz or None, external=external)

    async def mentioned(self, user_id: str) -> Sender | None:
        """None for a bot."""
        profile = await self._directory.profile(user_id)
        if profile is None:
            return Sender(user_id, "", external=True)
        return None if profile.is_bot else await self.find(user_id, None)

    async def admitted(self, sender: Sender) -> bool:
        return await self._inbox.admits(sender.id, external=sender.external)
