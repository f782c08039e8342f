"""Slack's events by signed HTTP."""

import json

import pytest

from core.ports.bridge import Button, Post
from tests.support.bridge import Bot
from tests.support.slack import StandIn
from tests.support.slack_events import SIGNING_SECRET, Webhook, signed

CHALLENGE = json.dumps({"type": "url_verification", "challenge": "abc123"})
EVENT = {"type": "message", "channel": "DU1", "user": "U1", "ts": "1.000001", "text": "run it"}
EVENT["team"] = "T1"
MESSAGE = json.dumps({"type": "event_callback", "team_id": "T1", "event": EVENT})


@pytest.fixture
async def bot():
    async with StandIn(http=True) as slack, Bot(slack) as bot:
        yield bot
    assert slack.violations == []


async def test_messages_commands_and_presses_arrive_without_a_socket(bot):
    slack, ada = bot.chat, bot.chat.person("Ada")
    room = await slack.thread()
    await bot.post(await bot.place_of(room, ada), Post("Go?", buttons=(Button("Yes", "yes:1"),)))
    await slack.press(slack.posts[0], "Yes", ada)
    assert (await bot.inbox.event(2)).action == "yes:1"
    bot.inbox.answer = "Nothing is waiting."
    await slack.slash(room, ada, "list a&b=c")
    assert (await bot.inbox.event(3)).text == "list a&b=c"
    assert (await slack.expect(room, "Nothing is waiting")).private
    assert slack.calls["apps.connections.open"] == 0


async def test_slacks_challenge_is_answered(bot):
    status, text = await bot.chat.link.post(CHALLENGE, signed(CHALLENGE))
    assert (status, json.loads(text)) == (200, {"challenge": "abc123"})


async def test_a_request_that_slack_did_not_sign_just_now_is_refused(bot):
    for body, headers in [
        (MESSAGE, {}),
        (MESSAGE, signed(MESSAGE, secret="another")),
        (MESSAGE, signed(MESSAGE, age=600)),
        (MESSAGE, signed(CHALLENGE)),
        (MESSAGE, signed(MESSAGE) | {"X-Slack-Request-Timestamp": "soon"}),
        (b"{\xff", signed(MESSAGE)),
    ]:
        assert (await bot.chat.link.post(body, headers))[0] == 401
    assert bot.inbox.deliveries == []


async def test_an_event_is_acknowledged_only_once_it_is_stored(bot):
    async def status():
        return (await bot.chat.link.post(MESSAGE, signed(MESSAGE)))[0]

    bot.inbox.failures = 1
    assert [await status(), await status()] == [500, 200]
    assert bot.inbox.texts == ["run it"]
    await bot.stop()
    assert await status() == 503


async def test_the_webhook_is_closed_in_socket_mode():
    async with StandIn() as slack, Bot(slack, {"SLACK_SIGNING_SECRET": SIGNING_SECRET}) as bot:
        webhook = Webhook()
        webhook.url = bot.url + bot.platform.webhook_path
        assert (await webhook.post(MESSAGE, signed(MESSAGE)))[0] == 404
