"""Telegram's updates by webhook."""

import json

import aiohttp
import pytest

from bridges.telegram import webhook
from tests.bridges.telegram.helpers import faults
from tests.support.bridge import Bot
from tests.support.clock import FakeClock
from tests.support.telegram import WEBHOOK_SECRET
from tests.support.waiting import until


@pytest.fixture
async def hooked(chat):
    """A bot that gets its updates by webhook, and is not listening yet."""
    chat.http = True
    async with Bot(chat, clock=FakeClock(0), listening=False) as bot:
        yield bot


async def pass_time(bot, holds):
    def ticking():
        bot.clock.advance(bot.clock.next_alarm() or 0)
        return holds()

    await until(ticking)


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


async def test_a_slow_update_holds_up_no_other_chat(chat, hooked, room, ada):
    await hooked.listen()
    hooked.inbox.slow.add("a voice note")
    await chat.say(await chat.direct(ada), ada, "a voice note")
    await chat.say(room, ada, "stop checking")
    assert (await hooked.inbox.event()).text == "stop checking"
    hooked.inbox.slow.clear()
    assert (await hooked.inbox.event(2)).text == "a voice note"


async def test_the_webhook_refuses_what_is_not_from_telegram(chat, hooked, room, ada):
    await chat.say(room, ada, "run make")
    update = json.dumps(chat.pending.pop())

    async def status(secret, body):
        headers = {webhook.SECRET_HEADER: secret} if secret else {}
        url = hooked.settings.webhook_url
        async with aiohttp.request("POST", url, data=body, headers=headers) as response:
            return response.status

    assert await status(WEBHOOK_SECRET, update) == 503
    await hooked.listen()
    assert [await status(wrong, update) for wrong in (None, WEBHOOK_SECRET + "x", "é")] == [401] * 3
    assert [await status(WEBHOOK_SECRET, body) for body in ("{", "[]", b"\xff")] == [400] * 3
    assert hooked.inbox.events == []
    assert (await status(WEBHOOK_SECRET, update), hooked.inbox.texts) == (200, ["run make"])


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
