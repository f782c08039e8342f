"""How updates reach the Telegram bridge: polling, the webhook, and the checks on both."""

import json
import logging
import socket
import subprocess
import sys
import traceback
from pathlib import Path

import aiohttp
import pytest
from pydantic import ValidationError

from bridges.manifests import read_manifest
from bridges.telegram import PLATFORM, client, connection, doctor
from core.seams.bridge import DeliveryError, Post, RetryAfter
from tests.support.bridge import Bot, settings_from
from tests.support.clock import FakeClock
from tests.support.telegram import TOKEN, Refusal, StandIn
from tests.support.waiting import until

SECRET = "a-secret-for-the-tests"
WEBHOOK = {"TELEGRAM_WEBHOOK_URL": "https://bot.example", "TELEGRAM_WEBHOOK_SECRET": SECRET}


@pytest.fixture
async def chat():
    async with StandIn() as chat:
        yield chat
    assert chat.violations == []


@pytest.fixture
async def hooked(chat):
    """A bot that gets its updates by webhook, and is not listening yet."""
    chat.env = lambda url: StandIn.env(chat, url) | WEBHOOK | {"TELEGRAM_WEBHOOK_URL": url}
    async with Bot(chat, clock=FakeClock(0), listening=False) as bot:
        yield bot


async def pass_time(bot, holds):
    def ticking():
        bot.clock.advance(bot.clock.next_alarm() or 0)
        return holds()

    await until(ticking)


async def faults(chat, running=False, **env):
    findings = await PLATFORM.diagnose(settings_from(PLATFORM, chat.env("") | env), running)
    assert TOKEN not in str(findings)
    return [f"{finding.text}. {finding.fix}" for finding in findings if finding.fix]


async def test_an_update_is_confirmed_only_once_it_is_stored(chat, bot, room, ada):
    bot.inbox.failures = 10**6
    await chat.say(room, ada, "keep this")
    (update,) = chat.pending
    await until(lambda: len(bot.inbox.deliveries) > 1)
    assert (chat.pending, bot.inbox.memory) == ([update], {})
    bot.inbox.failures = 0
    await until(lambda: not chat.pending)
    assert list(bot.inbox.memory.values()) == [str(update["update_id"] + 1)]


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
        monkeypatch.setattr(client, "PATIENCE", 0.2)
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
    assert subscribed == ["message", "callback_query", "my_chat_member"]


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


async def test_the_webhook_takes_the_backlog_in_order_before_it_is_ready(chat, hooked, room, ada):
    for text in "one", "two":
        await chat.say(room, ada, text)
    hooked.inbox.failures = 1
    await hooked.listen(until_ready=False)
    await pass_time(hooked, lambda: hooked.inbox.is_ready)
    assert hooked.inbox.texts == ["one", "two"]
    assert chat.calls["setWebhook"][0]["url"] == f"{hooked.url}/telegram/webhook"
    assert not chat.calls["getUpdates"]
    assert not hooked.settings.single_connection


async def test_the_webhook_refuses_what_is_not_from_telegram(chat, hooked, room, ada):
    await chat.say(room, ada, "run make")
    update = json.dumps(chat.pending.pop())

    async def status(secret, body):
        headers = {connection.SECRET_HEADER: secret} if secret else {}
        url = hooked.settings.webhook_url
        async with aiohttp.request("POST", url, data=body, headers=headers) as response:
            return response.status

    assert await status(SECRET, update) == 503
    await hooked.listen()
    assert [await status(wrong, update) for wrong in (None, SECRET + "x", "é")] == [401] * 3
    assert [await status(SECRET, body) for body in ("{", "[]", b"\xff")] == [400] * 3
    assert hooked.inbox.events == []
    assert (await status(SECRET, update), hooked.inbox.texts) == (200, ["run make"])


async def test_a_polling_bot_has_no_webhook(bot):
    async with aiohttp.request("POST", f"{bot.url}/telegram/webhook", json={}) as response:
        assert response.status == 404


async def test_a_webhook_that_telegram_cannot_reach_is_reported(chat, hooked, room, ada):
    await hooked.listen()
    hooked.inbox.failures = 10**6
    await chat.say(room, ada, "hello")
    await pass_time(hooked, lambda: hooked.inbox.troubles)
    assert "cannot deliver to TELEGRAM_WEBHOOK_URL" in hooked.inbox.troubles[0]
    (fault,) = await faults(chat, running=True, **chat.env(hooked.url))
    assert "/telegram/webhook" in fault


async def test_a_webhook_that_was_removed_is_set_again(chat, hooked):
    await hooked.listen()
    chat.webhook = {}
    await pass_time(hooked, lambda: chat.webhook)
    assert "changed the webhook" in hooked.inbox.troubles[0]


async def test_the_doctor_finds_nothing_wrong_and_takes_no_message(chat, room, ada):
    await chat.say(room, ada, "stop checking")
    assert await faults(chat) == []
    assert len(chat.pending) == 1


async def test_the_doctor_leaves_a_running_bots_poll_alone(chat, bot):
    assert await faults(chat, running=True) == []
    assert bot.inbox.troubles == []


async def test_the_doctor_names_a_second_poller(chat, bot, monkeypatch):
    monkeypatch.setattr(doctor, "PROBE_SECONDS", 30)
    (fault,) = await faults(chat)
    assert "another program is polling" in fault


async def test_the_doctor_names_a_bad_token_a_foreign_webhook_and_an_outage(chat):
    (fault,) = await faults(chat, TELEGRAM_BOT_TOKEN="1:wrong")
    assert "refused TELEGRAM_BOT_TOKEN" in fault
    chat.webhook = {"url": "https://other.example"}
    (fault,) = await faults(chat, running=True)
    assert "has set a webhook" in fault
    chat.down = True
    (fault,) = await faults(chat)
    assert "network" in fault


async def test_setup_ends_with_links_to_the_bot(chat):
    direct, group = await PLATFORM.last_steps(settings_from(PLATFORM, chat.env("")))
    assert "https://t.me/checkback_bot " in direct
    assert group.endswith("https://t.me/checkback_bot?startgroup=true")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("TELEGRAM_BOT_TOKEN", "half-a-token"),
        ("TELEGRAM_BOT_TOKEN", ""),
        ("TELEGRAM_API_URL", "api.telegram.org"),
        ("TELEGRAM_WEBHOOK_URL", ""),
        ("TELEGRAM_WEBHOOK_URL", "http://bot.example"),
        ("TELEGRAM_WEBHOOK_URL", "https://bot.example:8765"),
        ("TELEGRAM_WEBHOOK_URL", "https://bot.example:99999"),
        ("TELEGRAM_WEBHOOK_SECRET", ""),
        ("TELEGRAM_WEBHOOK_SECRET", "has spaces, which Telegram refuses"),
    ],
)
def test_a_wrong_setting_is_named_and_no_secret_is_quoted(variable, value):
    with pytest.raises(ValidationError, match=variable) as caught:
        settings_from(PLATFORM, {"TELEGRAM_BOT_TOKEN": TOKEN} | WEBHOOK | {variable: value})
    assert not [s for s in (TOKEN, SECRET, "half-a-token") if s in str(caught.value)]


def test_values_copied_from_an_api_address_work():
    env = {"TELEGRAM_BOT_TOKEN": f" bot{TOKEN}\r", "TELEGRAM_API_URL": "https://tg.example/bot/"}
    settings = settings_from(PLATFORM, env)
    assert (settings.bot_token.get_secret_value(), settings.api_url) == (
        TOKEN,
        "https://tg.example",
    )
    assert not settings_from(PLATFORM, {}).configured


def test_naming_the_platform_loads_no_sdk():
    root = str(Path(__file__).parents[2])
    code = "import sys; sys.path[:0] = sys.argv[1:]; import bridges.telegram; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-I", "-c", code, root], text=True).split()
    assert "bridges.telegram" in loaded
    assert "telegram" not in loaded
