"""Telegram's settings and the doctor's findings."""

import pytest
from pydantic import ValidationError

from bridges.telegram import PLATFORM, doctor
from tests.bridges.telegram.helpers import WEBHOOK, faults
from tests.support.bridge import settings_from
from tests.support.telegram import TOKEN, WEBHOOK_SECRET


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
    assert not [s for s in (TOKEN, WEBHOOK_SECRET, "half-a-token") if s in str(caught.value)]


def test_values_copied_from_an_api_address_work():
    env = {"TELEGRAM_BOT_TOKEN": f" bot{TOKEN}\r", "TELEGRAM_API_URL": "https://tg.example/bot/"}
    settings = settings_from(PLATFORM, env)
    assert (settings.bot_token.get_secret_value(), settings.api_url) == (
        TOKEN,
        "https://tg.example",
    )
    assert not settings_from(PLATFORM, {}).configured
