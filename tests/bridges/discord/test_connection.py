"""Staying connected to Discord, and taking in what was said while not."""

import asyncio

import pytest

from bridges.discord import PLATFORM, client, sessions
from core.ports.bridge import Closed, Gone, Reach, RetryAfter
from tests.support.bridge import Bot, RecordingInbox, settings_from
from tests.support.discord_gateway import MESSAGE_CONTENT
from tests.support.waiting import until


async def passing_time(clock, holds):
    """Wait for `holds`, cutting each of the bridge's short pauses short."""

    def checked():
        if (pause := clock.next_alarm()) is not None and pause <= 5:
            clock.advance(pause)
        return holds()

    await until(checked)


async def test_a_restart_takes_in_everything_before_it_is_ready(chat, bot, room, ada, place):
    direct = await chat.direct(ada)
    await bot.place_of(direct, ada)
    await bot.stop()
    many = [f"line {number}" for number in range(130)]
    for text in many:
        await chat.say(room, ada, text, mention=False)
    chat.set_thread(room, archived=True)
    await chat.say(direct, ada, "in private")
    asked = await chat.say(chat.general, ada, "a new request")
    await chat.say(await chat.thread(), ada, "in a new thread")
    await bot.start_again()

    heard = {said.text: said.place for said in bot.inbox.deliveries[2:]}
    assert len(bot.inbox.deliveries) == 2 + len(heard) == 2 + len(many) + 3
    assert [text for text in heard if heard[text] == place] == many
    assert heard["in private"].direct
    assert heard["a new request"].address == asked["id"]


async def test_a_crash_after_opening_a_thread_loses_and_reorders_nothing(chat, bot, ada):
    bot.inbox.failures = 1
    asked = await chat.say(chat.general, ada, "build it")
    await until(lambda: bot.inbox.deliveries)
    await bot.stop()
    await chat.say(chat.rooms[asked["id"]], ada, "for staging", mention=False)
    await bot.start_again()
    assert bot.inbox.texts == ["build it", "for staging"]
    assert {said.place.address for said in bot.inbox.events} == {asked["id"]}


async def test_requests_from_before_the_first_run_or_a_day_ago_are_left(chat, clock, room, ada):
    await chat.say(chat.general, ada, "before the first run")
    async with Bot(chat, clock=clock) as bot:
        await bot.place_of(room, ada)
        await bot.stop()
        await chat.say(chat.general, ada, "two days ago")
        await chat.say(room, ada, "stop checking")
        clock.advance(2 * 86400)
        await bot.start_again()
        assert bot.inbox.texts == ["hello", "stop checking"]


async def test_an_invalid_session_is_caught_up_from_history(chat, bot, clock, room, ada, place):
    chat.gateway.sessions.clear()
    await chat.say(room, ada, "missed")
    await chat.drop_connection()
    await passing_time(clock, lambda: len(chat.gateway.identified) == 2)
    await chat.say(room, ada, "live")
    await until(lambda: "live" in bot.inbox.texts and bot.inbox.is_ready)
    assert [said.text for said in bot.inbox.deliveries] == ["hello", "missed", "live"]


async def test_a_silent_socket_is_replaced(chat, clock, room, ada, monkeypatch):
    monkeypatch.setattr(client, "SILENCE_SECONDS", 0.5)
    async with Bot(chat, clock=clock, listening=False) as bot:
        await bot.listen(until_ready=False)
        await passing_time(clock, lambda: bot.inbox.is_ready)
        chat.gateway.fall_silent()
        await chat.say(room, ada, "anyone?")
        await passing_time(clock, lambda: bot.inbox.texts == ["anyone?"])
        assert bot.inbox.troubles


async def test_a_long_outage_ends_in_a_fresh_start(chat, bot, clock, room, ada, place):
    chat.gateway.reachable = False
    await chat.drop_connection()
    await chat.say(room, ada, "meanwhile")
    clock.advance(await until(clock.next_alarm))
    await until(lambda: len(bot.crashes) >= 2)  # the second never had a socket
    assert all(isinstance(crash, RetryAfter) for crash in bot.crashes)
    assert all("gateway cannot be reached" in str(crash) for crash in bot.crashes)
    chat.gateway.reachable = True
    assert (await bot.inbox.event(2)).text == "meanwhile"


async def test_a_channel_that_is_held_up_holds_up_no_other(chat, bot, clock, room, ada, place):
    bot.inbox.failures = 1
    await chat.say(room, ada, "first")
    await chat.say(room, ada, "second")
    await until(lambda: not bot.inbox.failures)
    await chat.say(await chat.direct(ada), ada, "elsewhere")
    await bot.inbox.event(2)
    await passing_time(clock, lambda: len(bot.inbox.events) == 4)
    assert bot.inbox.texts == ["hello", "elsewhere", "first", "second"]


async def test_without_the_intent_mentions_work_and_it_says_so_once(chat, clock, room, ada):
    chat.gateway.content_allowed = False
    async with Bot(chat, clock=clock) as bot:
        assert not chat.gateway.identified[0] & MESSAGE_CONTENT
        assert "Message Content intent is off" in bot.inbox.notes[0]
        assert bot.bridge.address_hint == "@Checkback"
        await chat.say(room, ada, "no conversation yet", mention=False)
        await bot.place_of(room, ada)
        assert chat.posts == []
        for mention in (False, False, True):
            await chat.say(room, ada, "stop checking", mention=mention)
        assert (await bot.inbox.event(2)).reach is Reach.ADDRESSED
        await chat.expect(room)
        (notice,) = chat.posts
        assert "@Checkback stop checking" in notice.text


@pytest.mark.parametrize("while_down", [False, True])
async def test_locked_and_deleted_threads_are_reported(chat, bot, room, ada, place, while_down):
    other = await chat.thread()
    await bot.place_of(other, ada)
    if while_down:
        await bot.stop()
    await chat.say(room, ada, "stop checking")
    chat.set_thread(room, archived=True, locked=True)
    chat.delete(other)
    if while_down:
        await bot.start_again()
    await until(lambda: len(bot.inbox.closures) == 2)
    kinds = {address: kind for kind, _, _, address in bot.inbox.closures}
    assert kinds == {room.thread: Closed, other.thread: Gone}
    assert "stop checking" in bot.inbox.texts


async def test_losing_a_channel_or_the_server_is_reported(chat, bot):
    chat.delete(chat.general)
    chat.remove_bot()
    await until(lambda: len(bot.inbox.closures) == 2)
    lost = [(kind, channel) for kind, _, channel, _ in bot.inbox.closures]
    assert lost == [(Gone, chat.general.channel), (Closed, chat.forum.channel)]


async def test_sessions_that_end_at_once_stay_under_a_thousand_a_day(clock):
    inbox, started = RecordingInbox(), 0
    clock.advance(7 * 86400)  # a quiet week saves nothing up
    end = clock.steady() + 86400
    while clock.steady() < end:
        budget = sessions.SessionBudget(clock, inbox)  # as after a restart
        clock.advance(await budget.pause())
        await budget.spend()
        started += 1
    assert 900 < started < 950


async def test_the_budget_of_sessions_outlasts_a_restart(chat, clock, monkeypatch):
    monkeypatch.setattr(sessions, "BURST", 1)
    async with Bot(chat, clock=clock) as bot:
        await bot.stop()
        restarting = asyncio.create_task(bot.start_again())
        await until(lambda: any("within its limit" in why for why in bot.inbox.troubles))
        assert (len(chat.gateway.identified), clock.next_alarm()) == (1, sessions.SECONDS_EACH)
        clock.advance(sessions.SECONDS_EACH)
        await restarting
        assert len(chat.gateway.identified) == 2


@pytest.mark.parametrize("restarted", [False, True])
async def test_a_new_session_waits_for_the_budget(chat, clock, room, ada, monkeypatch, restarted):
    monkeypatch.setattr(sessions, "BURST", 1)
    async with Bot(chat, clock=clock) as bot:
        chat.gateway.sessions.clear()
        chat.gateway.reachable = not restarted
        await chat.drop_connection()
        if restarted:
            clock.advance(await until(clock.next_alarm))
            await until(lambda: "within its limit" in bot.inbox.troubles[-1])
            chat.gateway.reachable = True
        else:
            await passing_time(clock, lambda: clock.steady() > 0 and clock.next_alarm())
        assert len(chat.gateway.identified) == 1
        await chat.say(room, ada, "meanwhile")
        bot.inbox.troubles.clear()
        # A bridge that is still waiting gives up at this same moment, and must not end up deaf.
        clock.advance(sessions.SECONDS_EACH)
        await until(lambda: bot.inbox.texts or "within its limit" in str(bot.inbox.troubles))
        if not bot.inbox.texts:
            clock.advance(sessions.SECONDS_EACH)
        await passing_time(clock, lambda: bot.inbox.texts == ["meanwhile"])


async def test_a_close_that_is_cancelled_cancels_nobody_else(chat):
    async with client.Client(settings_from(PLATFORM, chat.env(""))) as sdk:
        await sdk.sign_in()
        closing = asyncio.create_task(sdk.close())
        await asyncio.sleep(0)
        closing.cancel()
    assert sdk.is_closed()
    with pytest.raises(asyncio.CancelledError):
        await closing
