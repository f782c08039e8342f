"""Polling Telegram, and losing nothing when that fails."""

import json
import logging
import socket
import traceback

import pytest

from bridges.manifests import read_manifest
from bridges.telegram import client
from core.ports.bridge import Button, DeliveryError, Post, RetryAfter
from tests.bridges.telegram.helpers import faults
from tests.support.bridge import Bot
from tests.support.telegram import TOKEN, Refusal
from tests.support.waiting import until


async def test_an_update_is_confirmed_only_once_it_is_stored(chat, bot, room, ada):
    bot.inbox.failures = 10**6
    await chat.say(room, ada, "keep this")
    (update,) = chat.pending
    await until(lambda: len(bot.inbox.deliveries) > 1)
    assert (chat.pending, bot.inbox.memory) == ([update], {})
    bot.inbox.failures = 0
    await until(lambda: not chat.pending)
    assert list(bot.inbox.memory.values()) == [str(update["update_id"] + 1)]


async def test_a_slow_update_holds_up_only_its_topic_and_the_offset(chat, bot, room, ada, place):
    await bot.post(place, Post("Waiting", buttons=(Button("Cancel", "cancel:1"),)))
    bot.inbox.slow.add("slow")
    for where, text in (room, "slow"), (room, "after it"), (await chat.thread(), "elsewhere"):
        await chat.say(where, ada, text)
    await chat.press(chat.posts[0], "Cancel", ada)
    await bot.inbox.event(3)
    assert bot.inbox.texts == ["hello", "elsewhere"]
    assert list(bot.inbox.memory.values()) == [str(chat.pending[0]["update_id"])]
    assert len(chat.pending) == 4
    bot.inbox.slow.clear()
    await until(lambda: not chat.pending)
    assert (bot.inbox.texts[2:], len(bot.inbox.deliveries)) == (["slow", "after it"], 5)


async def test_a_supergroup_waits_for_what_was_said_in_its_group(chat, bot, room, ada):
    group = chat.group()
    bot.inbox.slow.add("before")
    await chat.say(group, ada, "before")
    await chat.say(chat.migrate(group, ada), ada, "after")
    await bot.place_of(room, ada)
    assert (bot.inbox.texts, bot.inbox.moves) == (["hello"], [])
    bot.inbox.slow.clear()
    await until(lambda: not chat.pending)
    assert bot.inbox.texts == ["hello", "before", "after"]


async def test_a_restart_begins_at_the_stored_offset(chat, bot, place):
    await until(lambda: bot.inbox.memory)
    await bot.stop()
    chat.calls.clear()
    await bot.start_again()
    assert [chat.calls["getUpdates"][0]["offset"]] == list(bot.inbox.memory.values())


async def test_it_is_ready_only_after_the_whole_backlog(chat, room, ada):
    for number in range(130):
        await chat.say(room, ada, str(number))
    async with Bot(chat, listening=False) as bot:
        counts = []
        bot.inbox.ready = lambda _: counts.append(len(bot.inbox.events))
        await bot.listen(until_ready=False)
        assert await until(lambda: counts) == [130]


async def test_an_update_that_cannot_be_read_blocks_no_other(chat, bot, room, ada):
    chat.push(message={"text": "without a chat or an id"})
    await chat.say(room, ada, "next")
    assert (await bot.inbox.event()).text == "next"


async def test_a_poll_that_is_open_but_dead_is_given_up(chat, room, ada, monkeypatch):
    async with Bot(chat, listening=False) as bot:
        monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.2)
        chat.stalled = True
        await bot.listen(until_ready=False)
        assert "Timed out" in (await until(lambda: bot.inbox.troubles))[0]
        monkeypatch.undo()
        chat.stalled = False
        await chat.say(room, ada, "still there?")
        assert (await bot.inbox.event()).text == "still there?"


async def test_a_second_poller_is_named_even_between_its_polls(chat, bot):
    async with Bot(chat, listening=False) as rival:
        await rival.listen(until_ready=False)
        assert "another program is polling" in (await until(lambda: bot.inbox.troubles))[0]
    await until(lambda: bot.inbox.is_ready)
    assert "409" in bot.inbox.notes[-1]


async def test_polling_removes_a_leftover_webhook_and_keeps_its_updates(chat, room, ada):
    chat.webhook = {"url": "https://old.example"}
    await chat.say(room, ada, "stop checking")
    async with Bot(chat) as bot:
        assert bot.inbox.texts == ["stop checking"]


async def test_privacy_mode_is_reported_and_changes_the_hint(chat):
    chat.me["can_read_all_group_messages"] = False
    async with Bot(chat) as bot:
        assert "privacy mode" in bot.inbox.notes[0]
        assert bot.bridge.address_hint == "/checkin@checkback_bot"
    (fault,) = await faults(chat, running=True)
    assert "/setprivacy" in fault


async def test_the_menu_and_the_subscription_are_the_manifests(chat, bot):
    manifest = json.loads(read_manifest("telegram.json"))
    menu = json.loads(chat.calls["setMyCommands"][0]["commands"])
    assert {each["command"]: each["description"] for each in menu} == manifest["commands"]
    subscribed = json.loads(chat.calls["getUpdates"][0]["allowed_updates"])
    assert subscribed == ["message", "edited_message", "callback_query", "my_chat_member"]


async def test_a_refused_menu_does_not_stop_the_bot(chat, room, ada):
    chat.refusals["setMyCommands"].append(Refusal(429, "Too Many Requests", retry_after=900))
    async with Bot(chat) as bot:
        assert (await bot.place_of(room, ada)).channel == room.channel


async def test_the_token_is_in_no_log_line_or_traceback(chat, caplog):
    caplog.set_level(logging.DEBUG)
    async with Bot(chat) as bot:
        place = await bot.bridge.locate(chat.general.channel)
        chat.refusals["sendMessage"].append(Refusal(502, f"No route to /bot{TOKEN}/sendMessage"))
        with pytest.raises(DeliveryError, match="No route") as caught:
            await bot.post(place, Post("Anyone?"))
    assert TOKEN not in caplog.text + "".join(traceback.format_exception(caught.value))


async def test_a_server_that_cannot_be_reached_has_surely_stored_nothing(chat):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        env = {"TELEGRAM_API_URL": f"http://127.0.0.1:{unused.getsockname()[1]}"}
        async with Bot(chat, env, listening=False) as bot:
            with pytest.raises(RetryAfter, match="cannot be reached"):
                await bot.bridge.locate("42")


@pytest.mark.parametrize("proxy", ["socks://ada:hush@127.0.0.1:1", "http://ada:hush@127.0.0.1:x"])
async def test_an_unusable_proxy_fails_the_calls_and_not_the_start(chat, monkeypatch, proxy):
    monkeypatch.setenv("all_proxy", proxy)
    async with Bot(chat, listening=False) as bot:
        with pytest.raises(RetryAfter, match="ALL_PROXY") as caught:
            await bot.bridge.locate(chat.general.channel)
    assert "hush" not in str(caught.value)
    assert not chat.calls["getChat"]
