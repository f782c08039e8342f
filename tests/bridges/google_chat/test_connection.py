"""Pulling Google Chat's events from Pub/Sub."""

import asyncio

import pytest

from bridges.google_chat.connection import SILENCE_SECONDS
from core.ports.bridge import Button, Post
from tests.support import google_pubsub
from tests.support.bridge import Bot
from tests.support.clock import FakeClock
from tests.support.google_chat import StandIn
from tests.support.waiting import until

WORDS = [f"message {number}" for number in range(4)]


@pytest.fixture
async def chat():
    async with StandIn(pull=True) as chat:
        yield chat
    assert chat.violations == []


async def say(chat, *texts):
    ada = chat.person("Ada")
    room = chat.flat_chat("spaces/few", spaceType="GROUP_CHAT")
    for text in texts:
        await chat.say(room, ada, text)


async def test_the_backlog_is_stored_in_order_and_acknowledged_before_ready(chat):
    await say(chat, *WORDS)
    async with Bot(chat, listening=False) as bot:
        at_ready = []
        bot.inbox.ready = lambda: at_ready.append(
            (bot.inbox.texts, len(chat.pubsub.unacknowledged))
        )
        await bot.listen(until_ready=False)
        assert await until(lambda: at_ready) == [(WORDS, 0)]


async def test_what_could_not_be_stored_is_not_acknowledged_and_keeps_its_turn(chat):
    await say(chat, *WORDS[:3])
    async with Bot(chat, listening=False) as bot:
        bot.inbox.failures = 10**6
        await bot.listen(until_ready=False)
        await until(lambda: bot.inbox.deliveries)
        assert len(chat.pubsub.unacknowledged) == 3
        await say(chat, WORDS[3])
        bot.inbox.failures = 0
        await until(lambda: not chat.pubsub.unacknowledged)
        assert bot.inbox.texts == WORDS


async def test_a_slow_event_holds_up_only_its_own_thread(chat, monkeypatch):
    monkeypatch.setattr(google_pubsub, "ACK_SECONDS", 0.05)
    slow, other, ada = await chat.thread(), await chat.thread(), chat.person("Ada")
    async with Bot(chat) as bot:
        receive, transcribed = bot.inbox.receive, asyncio.Event()

        async def slowly(event):
            if event.text == "voice note":
                await transcribed.wait()
            return await receive(event)

        bot.inbox.receive = slowly
        for room, text in [(slow, "voice note"), (slow, "and then"), (other, "stop checking")]:
            await chat.say(room, ada, text)
        await until(lambda: len(chat.pubsub.unacknowledged) == 2 and chat.pubsub.pulls > 5)
        assert bot.inbox.texts == ["stop checking"]
        transcribed.set()
        await until(lambda: not chat.pubsub.unacknowledged)
        assert bot.inbox.texts == ["stop checking", "voice note", "and then"]


async def test_a_message_that_is_no_event_holds_up_nothing(chat, caplog):
    chat.pubsub.publish(b"\xff not JSON")
    await say(chat, "hello")
    async with Bot(chat) as bot:
        assert (bot.inbox.texts, chat.pubsub.unacknowledged) == (["hello"], [])
    assert "not a Chat event" in caplog.text


async def test_a_pull_that_is_open_but_dead_is_replaced(chat):
    async with Bot(chat, clock=FakeClock()) as bot:
        await until(lambda: chat.pubsub.pulls == 2)
        chat.pubsub.stalled = True
        await say(chat, "still there?")
        bot.clock.advance(SILENCE_SECONDS)
        await until(lambda: chat.pubsub.pulls == 4)
        assert "silent" in bot.inbox.troubles[0]
        chat.pubsub.stalled = False
        assert (await bot.inbox.event()).text == "still there?"


async def test_pulling_goes_on_after_an_outage(chat):
    async with Bot(chat) as bot:
        await until(lambda: chat.pubsub.pulls == 2)
        chat.down = True
        await chat.drop_connection()
        await until(lambda: bot.inbox.troubles)
        await say(chat, "back again")
        chat.down = False
        await until(lambda: bot.inbox.is_ready)
        assert bot.inbox.texts == ["back again"]


async def test_a_classic_apps_buttons_need_no_right_to_read_the_topic(chat):
    chat.pubsub.roles = {"subscriber"}
    room, ada = await chat.thread(), chat.person("Ada")
    async with Bot(chat) as bot:
        await bot.post(await bot.place_of(room, ada), Post("Hi", buttons=(Button("Stop", "stop"),)))
        await chat.press(chat.posts[0], "Stop", ada)
        assert (await bot.inbox.event(2)).action == "stop"
