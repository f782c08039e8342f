"""The Web API, with typed results and the engine's errors."""

import io
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from http import HTTPStatus
from typing import Any

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient
from yarl import URL

from bridges.downloads import download
from bridges.slack.dialects import Json
from bridges.slack.errors import from_status, translated
from bridges.slack.places import Address
from bridges.slack.render import Part
from bridges.slack.settings import SlackSettings
from bridges.slack.wire import File, Identity, Message, User
from bridges.validation import revealed
from core.ports.bridge import BadRequest, Closed, OutcomeUnknown, RetryAfter

_TIMEOUT = aiohttp.ClientTimeout(total=20, sock_connect=10)
_UPLOAD_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=10)
_MAX_PAGES = 10


class Client:
    def __init__(self, settings: SlackSettings) -> None:
        self._settings = settings
        self._user_id = ""
        # The method that replaces this one works only for apps that are declared as agents.
        warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(timeout=_TIMEOUT)

    @cached_property
    def sdk(self) -> AsyncWebClient:
        return AsyncWebClient(
            revealed(self._settings.bot_token),
            base_url=self._settings.api_url,
            session=self.session,
            # The default handler sends again after a cut connection, which posts twice.
            retry_handlers=[],
        )

    async def aclose(self) -> None:
        await self.session.close()

    async def identity(self) -> Identity:
        with translated():
            reply = await self.sdk.auth_test()
        self._user_id = reply["user_id"]
        listed = reply.headers.get("x-oauth-scopes")
        return Identity(
            user_id=reply["user_id"],
            user=reply["user"],
            team=reply["team"],
            team_id=reply["team_id"],
            enterprise_id=reply.get("enterprise_id"),
            bot_id=reply.get("bot_id"),
            scopes=None if listed is None else frozenset(listed.replace(",", " ").split()),
        )

    async def own_user_id(self) -> str:
        return self._user_id or (await self.identity()).user_id

    async def socket_url(self) -> str:
        with translated("SLACK_APP_TOKEN"):
            token = revealed(self._settings.app_token)
            return str((await self.sdk.apps_connections_open(app_token=token))["url"])

    async def user(self, user_id: str) -> User:
        with translated():
            return User.model_validate((await self.sdk.users_info(user=user_id))["user"])

    async def channel_name(self, channel: str) -> str:
        with translated():
            reply = await self.sdk.conversations_info(channel=channel)
        return str(reply["channel"].get("name", ""))

    async def group_handles(self) -> dict[str, str]:
        with translated():
            reply = await self.sdk.usergroups_list()
        return {group["id"]: group["handle"] for group in reply["usergroups"]}

    async def open_direct(self, user_id: str) -> str:
        with translated():
            return str((await self.sdk.conversations_open(users=user_id))["channel"]["id"])

    async def is_member(self, channel: str) -> bool:
        try:
            with translated():
                reply = await self.sdk.conversations_info(channel=channel)
        except Closed:
            return False
        return bool(reply["channel"].get("is_member", True))  # a direct chat does not say

    async def channel_named(self, name: str) -> str | None:
        """The id of the channel with this name, among those that the app is in."""
        with translated():
            pages = await self.sdk.users_conversations(
                types="public_channel,private_channel", exclude_archived=True, limit=999
            )
            async for page in pages:
                for channel in page["channels"]:
                    if channel["name"] == name:
                        return str(channel["id"])
        return None

    async def messages(self, at: Address, after: str) -> list[Message]:
        """What a thread, or else a channel's top level, has after a `ts`. Oldest first."""
        found = await self.messages_with_root(at, after)
        return [message for message in found if float(message.ts) > float(after)]

    async def messages_with_root(self, at: Address, after: str) -> list[Message]:
        """A thread's root comes with every page, however old it is."""
        found: dict[str, Message] = {}
        query: dict[str, Any] = {"oldest": after, "limit": 200, "include_all_metadata": True}
        for _ in range(_MAX_PAGES):
            with translated():
                page = await (
                    self.sdk.conversations_replies(channel=at.channel, ts=at.thread, **query)
                    if at.thread
                    else self.sdk.conversations_history(channel=at.channel, **query)
                )
            found |= {each["ts"]: Message.model_validate(each) for each in page["messages"]}
            query["cursor"] = (page.get("response_metadata") or {}).get("next_cursor")
            if not query["cursor"]:
                break
        return sorted(found.values(), key=lambda message: message.moment)

    async def root(self, channel: str, thread: str) -> Message:
        with translated():
            page = await self.sdk.conversations_replies(channel=channel, ts=thread, limit=1)
        return Message.model_validate(page["messages"][0])

    async def post(self, at: Address, part: Part, key: str | None = None) -> Message:
        """`key` is stored with the message, where `messages` shows it."""
        metadata = {"event_type": "checkback_post", "event_payload": {"key": key}} if key else None
        with translated():
            reply = await self.sdk.chat_postMessage(
                channel=at.channel,
                thread_ts=at.thread,
                metadata=metadata,
                unfurl_links=False,
                unfurl_media=False,
                **_content(part),
            )
        return Message.model_validate(reply["message"])

    async def update(self, channel: str, ts: str, part: Part) -> None:
        with translated():
            await self.sdk.chat_update(channel=channel, ts=ts, **_content(part))

    async def delete(self, channel: str, ts: str) -> None:
        with translated():
            await self.sdk.chat_delete(channel=channel, ts=ts)

    async def whisper(self, at: Address, user_id: str, part: Part) -> None:
        with translated():
            await self.sdk.chat_postEphemeral(
                channel=at.channel, thread_ts=at.thread, user=user_id, **_content(part)
            )

    async def respond(self, response_url: str, thread: str | None, part: Part) -> None:
        """Answer a command or a press privately, leaving the pressed message as it is."""
        hook = AsyncWebhookClient(response_url, session=self.session, retry_handlers=[])
        body = {"response_type": "ephemeral", "replace_original": False, **_content(part)}
        with translated():
            reply = await hook.send_dict(body | ({"thread_ts": thread} if thread else {}))
        if reply.status_code != HTTPStatus.OK:
            raise from_status(reply.status_code, reply.headers.get("Retry-After", ""))

    async def react(self, channel: str, ts: str, emoji: str, *, on: bool) -> None:
        call = self.sdk.reactions_add if on else self.sdk.reactions_remove
        with translated():
            await call(channel=channel, timestamp=ts, name=emoji)

    async def set_status(self, channel: str, thread: str, status: str) -> None:
        """An empty status removes it."""
        with translated():
            await self.sdk.assistant_threads_setStatus(
                channel_id=channel, thread_ts=thread, status=status
            )

    async def publish_home(self, user_id: str, blocks: Sequence[Json]) -> None:
        with translated():
            await self.sdk.views_publish(user_id=user_id, view={"type": "home", "blocks": blocks})

    async def upload(self, name: str, content: bytes) -> str:
        """Returns the id of a file that nobody sees until `share`.

        The SDK's `files_upload_v2` does both, but gives no id to repeat the second step with.
        """
        try:
            with translated():
                slot = await self.sdk.files_getUploadURLExternal(filename=name, length=len(content))
                async with self.session.post(
                    slot["upload_url"],
                    data=io.BytesIO(content),
                    proxy=self.sdk.proxy,
                    timeout=_UPLOAD_TIMEOUT,
                ) as reply:
                    if not reply.ok:
                        raise from_status(reply.status, reply.headers.get("Retry-After", ""))
        except OutcomeUnknown as error:
            raise RetryAfter(str(error)) from None
        return str(slot["file_id"])

    async def share(self, at: Address, file_id: str, title: str, caption: Json) -> None:
        with translated():
            await self.sdk.files_completeUploadExternal(
                files=[{"id": file_id, "title": title}],
                channel_id=at.channel,
                thread_ts=at.thread,
                blocks=[caption],
            )

    async def delete_file(self, file_id: str) -> None:
        with translated():
            await self.sdk.files_delete(file=file_id)

    async def file(self, file_id: str) -> File:
        with translated():
            return File.model_validate((await self.sdk.files_info(file=file_id))["file"])

    async def fetch(self, url: str) -> bytes:
        """A file's content. The token goes to Slack alone, but a shared file can live anywhere."""
        file, api = URL(url), URL(self._settings.api_url)
        is_slacks = file.absolute and (
            file.origin() == api.origin()
            or (file.scheme == "https" and f".{file.host}".endswith(f".{api.host}"))
        )
        if not is_slacks:
            raise BadRequest("the file is not stored in Slack")
        return await download(url, {"Authorization": f"Bearer {self.sdk.token}"})


def _content(part: Part) -> Mapping[str, Any]:
    return {"text": part.text, "blocks": list(part.blocks)}
