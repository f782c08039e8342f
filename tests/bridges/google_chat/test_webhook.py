"""Which HTTP requests are taken for Google's, and what is logged about the rest."""

import asyncio
import time

import pytest

from tests.support.bridge import Bot
from tests.support.google_chat_auth import ADD_ON_ACCOUNT, CHAT_ACCOUNT, PROJECT_NUMBER
from tests.support.waiting import until

OTHER_ADD_ON = ADD_ON_ACCOUNT.replace(PROJECT_NUMBER, "999")


async def greet(chat, token):
    room, ada = await chat.thread(), chat.person("Ada")
    event = chat.event("message", room, ada, chat.message(room, ada, "hello"))
    return await chat.post_event(event, token)


@pytest.mark.parametrize("chat", ["classic", "classic by URL", "add-on"], indirect=True)
async def test_each_bad_token_is_refused_and_the_reason_logged(chat, bot, caplog):
    now = int(time.time())
    reasons = {
        "": "no bearer token",
        "just.some-words": "not a JWT",
        chat.token(signer="stranger"): "signature",
        chat.token(key_id="unheard-of"): "does not publish",
        chat.token(iat=now - 7200, exp=now - 3600): "expired",
        chat.token(iat=now + 3600): "too early",
        chat.token(aud=f"{chat.audience}0"): f"audience is '{chat.audience}0'",
        chat.token(iss="https://example.com"): "issued by 'https://example.com'",
        chat.token(account=OTHER_ADD_ON): OTHER_ADD_ON,
        chat.token(iss="accounts.google.com", email="eve@example.com", email_verified=True): "eve@",
        chat.token(iss="accounts.google.com", email_verified=False): "no verified email",
    }
    for token, reason in reasons.items():
        caplog.clear()
        assert await greet(chat, token) == 401
        assert reason in caplog.text
        assert not token or token not in caplog.text
    assert bot.inbox.deliveries == []
    assert await greet(chat, chat.token(iat=now + 20)) == 200
    assert bot.inbox.texts == ["hello"]


@pytest.mark.parametrize("chat", ["add-on"], indirect=True)
async def test_an_add_on_takes_no_classic_apps_token(chat, bot):
    assert await greet(chat, chat.token(account=CHAT_ACCOUNT)) == 401


async def test_a_project_number_needs_chats_own_signature(chat, bot):
    token = chat.token(iss="accounts.google.com", email=CHAT_ACCOUNT, email_verified=True)
    assert await greet(chat, token) == 401


@pytest.mark.parametrize("chat", ["classic by Pub/Sub"], indirect=True)
async def test_with_no_audience_nothing_is_taken_over_http(chat, bot, caplog):
    assert await greet(chat, chat.token()) == 401
    assert "GOOGLE_CHAT_AUDIENCE is not set" in caplog.text


async def test_a_wrong_audience_shows_in_the_health_until_an_event_passes(chat, bot):
    await greet(chat, chat.token(aud="777"))
    assert not bot.inbox.is_ready
    assert "audience is '777'" in bot.inbox.troubles[-1]
    await greet(chat, chat.token())
    await greet(chat, chat.token(aud="777"))
    assert bot.inbox.is_ready


async def test_certificates_are_kept_and_a_new_key_is_picked_up(chat, bot):
    await asyncio.gather(*(greet(chat, chat.token(key_id=key)) for key in ("first", "a", "b")))
    assert chat.sign_in.certificate_fetches == 1
    chat.sign_in.key_id = "second"
    bot.clock.advance(60)
    assert await greet(chat, chat.token()) == 200
    assert await greet(chat, chat.token(key_id="first")) == 401


async def test_without_certificates_google_is_asked_to_try_again_and_old_ones_serve(chat, bot):
    chat.sign_in.certificates_down = True
    assert await greet(chat, chat.token()) == 503
    for down in (False, True):
        chat.sign_in.certificates_down = down
        bot.clock.advance(7200)
        assert await greet(chat, chat.token()) == 200


async def test_a_body_that_is_no_event_is_refused_without_quoting_it(chat, bot, caplog):
    event = {"message": {"text": "private words"}, "configCompleteRedirectUrl": "secret"}
    assert await chat.post_event(event, chat.token()) == 400
    assert "message.name" in caplog.text
    assert "private words" not in caplog.text
    assert await chat.post_event({"type": "WIDGET_UPDATED"}, chat.token()) == 200


async def test_an_event_that_beats_the_bridges_start_is_taken(chat):
    async with Bot(chat, listening=False) as bot:
        early = asyncio.create_task(greet(chat, chat.token()))
        await until(lambda: chat.sign_in.certificate_fetches)
        await bot.listen()
        assert (await early, bot.inbox.texts) == (200, ["hello"])


async def test_a_missing_key_is_reported_and_picked_up_once_it_is_there(chat):
    key = chat.key_path.read_text()
    chat.key_path.unlink()
    async with Bot(chat, listening=False) as bot:
        await bot.listen(until_ready=False)
        assert "GOOGLE_CHAT_CREDENTIALS" in (await until(lambda: bot.inbox.troubles))[0]
        assert await greet(chat, chat.token()) == 200
        chat.key_path.write_text(key, encoding="utf-8-sig")
        await until(lambda: bot.inbox.is_ready)
