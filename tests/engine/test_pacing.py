"""New posts go before edits, and the pace outlasts a restart. The limits are the real bridges'."""

import asyncio
from functools import partial

import pytest

from bridges.slack.bridge import SlackBridge
from bridges.telegram.bridge import TelegramBridge
from core.model.conversation import open_conversation
from core.ports.bridge import OutcomeUnknown, Place, RetryAfter
from storage.tables import Setting
from tests.support.world import OTHER_THREAD, THREAD

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

SLACK = SlackBridge.windows(None, THREAD)
TELEGRAM_GROUP = TelegramBridge.windows(None, THREAD)


async def in_each(world, places, work):
    def write(tx):
        return [work(open_conversation(world.ctx, tx, "chat", place)) for place in places]

    found = await world.ctx.db.write(write)
    await world.settle()
    return found


async def post(world, *places, text="News."):
    return await in_each(world, places, lambda here: here.notice(text).number)


async def change_cards(world, cards, text):
    def write(tx):
        for place, number in cards:
            open_conversation(world.ctx, tx, "chat", place).edit(number, card=f"{number} {text}")

    await world.ctx.db.write(write)
    await world.settle()


async def start_with_cards(world, limits, places):
    await world.start()
    cards = list(zip(places, await post(world, *places, text="Watching."), strict=True))
    world.chat.limits = limits
    return cards


def most_within(seconds, times):
    return max(sum(start <= at < start + seconds for at in times) for start in times)


def topics(count):
    return [Place(f"topic-{number}", THREAD.channel) for number in range(count)]


@pytest.mark.parametrize("places", [topics(8), [THREAD] * 8], ids=["topics", "one thread"])
async def test_eight_changing_cards_in_a_telegram_group_delay_no_reminder(world, places):
    cards = await start_with_cards(world, TELEGRAM_GROUP, places)
    began = world.clock.now()
    await world.say("remind me in 72 seconds to stretch")
    for look in range(8):
        await change_cards(world, cards, f"look {look}")
        await world.live_through(10)
    assert world.posts("⏰ stretch")[0].at - began == pytest.approx(72, abs=0.1)
    assert all("look" in card.text for card in world.posts("Watching"))  # each has had its turn
    for at, part in world.chat.edits:  # and showed what was true then
        assert int(part.footer.split()[-1]) >= (at - began - 0.1) // 10
    assert most_within(61, [at for at, _ in world.chat.edits]) <= 16
    await world.live_through(60)
    assert all(card.text.endswith("look 7") for card in world.posts("Watching"))


@pytest.mark.parametrize("limits", [SLACK, TELEGRAM_GROUP], ids=["slack", "telegram"])
@pytest.mark.parametrize("place", [THREAD, OTHER_THREAD], ids=["same thread", "another"])
async def test_429_on_an_edit_holds_edits_and_no_reminder(world, limits, place):
    cards = await start_with_cards(world, limits, [THREAD])
    began = world.clock.now()
    await world.say("remind me in 3 seconds to stretch", place=place)
    world.chat.before_edit.append(RetryAfter("429", 30))
    await change_cards(world, cards, "changed")
    await world.skip(3)
    assert (world.posts("⏰ stretch")[0].at - began, world.chat.edits) == (3, [])
    await world.live_through(27)
    assert world.posts("1 changed")
    assert world.chat.edits[0][0] - began == pytest.approx(30)


async def test_edit_that_keeps_failing_holds_no_post_of_its_thread(world):
    cards = await start_with_cards(world, (), [THREAD])
    world.chat.before_edit += [OutcomeUnknown("500")] * 6
    await change_cards(world, cards, "changed")
    await world.live_through(16)
    await post(world, THREAD)
    assert world.last.text == "News."
    await world.live_through(2)
    assert world.posts("1 changed")


async def test_slacks_edits_are_limited_and_paused_for_the_whole_workspace(world):
    channels = [Place(f"thread-{number}", f"channel-{number}") for number in range(60)]
    cards = await start_with_cards(world, SLACK, channels)
    began = world.clock.now()
    world.chat.before_edit.append(RetryAfter("429", 20))
    await change_cards(world, cards[:1], "changed")
    await change_cards(world, cards, "changed")
    await world.skip(19)
    assert world.chat.edits == []
    await world.live_through(90)
    times = [at - began for at, _ in world.chat.edits]
    assert len(times) == 60
    assert 45 <= most_within(60, times) <= 50


async def test_posts_that_wait_for_a_full_window_go_before_an_older_edit(world):
    cards = await start_with_cards(world, TELEGRAM_GROUP, [THREAD])
    await post(world, *topics(3))
    await change_cards(world, cards, "changed")
    await post(world, *topics(6), text="Later.")
    await world.live_through(10)
    [(edited_at, _)] = world.chat.edits
    assert len(world.posts("Later.")) == 6
    assert world.last.at <= edited_at


@pytest.mark.parametrize("before", [2, 12, 20])
async def test_pace_outlasts_restarts(world, before):
    world.chat.limits = TELEGRAM_GROUP[-1:]
    await world.start()
    await post(world, *[THREAD] * before)
    await world.crash(down_for=1)
    await world.crash(down_for=1)
    await post(world, *[THREAD] * (25 - before))
    await world.live_through(62)
    times = [shown.at for shown in world.posts()]
    assert len(times) == 25
    assert 17 <= most_within(61, times) <= 20


async def test_post_that_was_under_way_at_a_crash_counts_too(world):
    world.chat.limits = TELEGRAM_GROUP[-1:]
    await world.start()
    await post(world, *[THREAD] * 10)
    world.chat.after_send.append(asyncio.Event())
    await post(world, THREAD)
    world.chat.shown[-1].key = ""  # like Telegram, the chat cannot find it, and gets it again
    await world.crash()
    await post(world, *[THREAD] * 15)
    assert len(world.posts()) == 20


@pytest.mark.parametrize(("jump", "held_for"), [(0, 30), (-3600, 40), (3600, 10)])
async def test_pause_that_the_service_asked_for_outlasts_a_restart(world, jump, held_for):
    await world.start()
    began = world.clock.steady()
    world.chat.before_send.append(RetryAfter("429", 30))
    await post(world, THREAD)
    await world.go_down()
    world.clock.jump(jump)
    world.clock.advance(10)
    await world.come_back()
    while not world.posts():
        await world.skip(5)
    assert world.clock.steady() - began == held_for


async def test_pace_costs_no_commit_and_far_from_a_limit_no_write(world):
    async def calls_for_a_post():
        before = world.ctx.db.calls
        await post(world, THREAD)
        return world.ctx.db.calls - before

    saved = partial(world.rows, Setting, Setting.key == "pace of chat")
    world.chat.limits = TELEGRAM_GROUP[-1:]
    await world.start()
    await post(world, THREAD)
    [at_start] = await saved()
    far_from_it = [await calls_for_a_post() for _ in range(4)]
    assert (await saved())[0].value == at_start.value
    assert [await calls_for_a_post() for _ in range(4)] == far_from_it
    assert (await saved())[0].value != at_start.value
