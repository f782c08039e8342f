"""One copy, in order, in the right thread."""

import asyncio

import pytest

from core.ports.bridge import BadRequest, Gone, OutcomeUnknown, RetryAfter, Window
from storage.queries.outbox import Receipt
from storage.states import MessageKind
from storage.tables import ConversationRow, Message
from tests.support.cast import check_in, done, waiting
from tests.support.world import OTHER_THREAD, THREAD


def texts(world, place=None):
    return [post.post.text for post in world.posts(place=place)]


async def test_posts_keep_their_order_through_errors_and_back_off(world):
    await world.start("one", "two")
    world.chat.before_send += [RetryAfter("503"), RetryAfter("503"), RetryAfter("429", 7)]
    began = world.clock.now()
    await world.say("1")
    await world.say("2")
    await world.live_through(12)
    assert texts(world) == ["one", "two"]
    assert round(world.posts()[0].at - began) == 1 + 2 + 7


async def test_post_whose_reply_was_lost_is_found_not_repeated(world):
    await world.start("one\ftwo\fthree")
    world.chat.after_send += [OutcomeUnknown("cut")] * 3
    await world.say("hello")
    await world.live_through(20)
    assert texts(world) == ["one", "two", "three"]


async def test_post_sent_but_not_recorded_is_not_repeated_after_a_crash(world):
    await world.start(check_in(600), waiting("Started."))
    world.chat.after_send.append(asyncio.Event())
    await world.say("build it")
    await world.say("stop checking")
    await world.crash()
    assert texts(world) == ["Started.", "Stopped checking on the build."]
    assert world.posts()[0].buttons == {}


async def test_a_deletion_that_goes_first_leaves_the_next_post_in_doubt(world):
    await world.start("Hello.")
    await world.say("hello")
    progress = await world.write_in(lambda here: here.post(MessageKind.PROGRESS, "Working").number)
    world.chat.after_send.append(asyncio.Event())
    await world.write_in(lambda here: here.notice("A card."))
    await world.write_in(lambda here: here.edit(progress, delete=True))
    await world.crash()
    assert texts(world) == ["Hello.", "A card."]


async def test_burst_goes_at_once_and_the_rest_by_the_sliding_window(world):
    world.chat.limits = (Window(2, 10),)
    await world.start("a\fb\fc", "d\fe")
    began = world.clock.now()
    await world.say("1")
    await world.say("2", place=OTHER_THREAD)
    await world.live_through(30)
    assert [round(post.at - began) for post in world.posts()] == [0, 0, 10, 10, 20]


async def test_dead_chat_holds_up_no_other_and_its_waits_end(world):
    await world.start(check_in(600), waiting("Started."), "Hello.", "Back.")
    world.chat.failing[THREAD.address] = Gone("the thread was deleted")
    await world.say("build it")
    await world.say("hello", place=OTHER_THREAD)
    assert (texts(world), await world.open_check_ins()) == (["Hello."], [])
    [dead] = await world.rows(ConversationRow, ConversationRow.gone.is_not(None))
    assert dead.gone == "the thread was deleted"
    world.chat.failing.clear()
    await world.say("it is back")
    assert texts(world, THREAD) == ["Back."]


async def test_after_an_outage_statuses_collapse_but_results_and_reminders_arrive(world):
    looks = [step for n in (1, 2, 3) for step in (check_in(60), waiting(f"Look {n}."))]
    await world.start(check_in(60), waiting("Started."), *looks, done("Green."))
    await world.say("build it")
    await world.say("remind me in 90 seconds to stretch")
    world.chat.failing[THREAD.address] = RetryAfter("503")
    for _ in range(4):
        await world.skip(60)
    world.chat.failing.clear()
    await world.skip(60)
    assert texts(world)[2:] == ["⏰ stretch", "Look 3.", "Green."]
    assert await world.rows(Message, Message.outbox.is_not(None)) == []


async def test_refused_post_is_owned_up_to_and_blocks_nothing(world):
    await world.start("one", "two")
    world.chat.before_send.append(BadRequest("invalid_blocks"))
    await world.say("1")
    await world.say("2")
    assert "could not be delivered" in texts(world)[0]
    assert texts(world)[1:] == ["two"]


async def test_statuses_collapse_even_if_the_agent_renames_the_wait(world):
    looks = [step for name in "BCD" for step in (check_in(60, name), waiting(f"At {name}."))]
    await world.start(check_in(60), waiting("Started."), *looks, done("Green."))
    await world.say("build it")
    world.chat.failing[THREAD.address] = RetryAfter("503")
    for _ in range(4):
        await world.skip(60)
    world.chat.failing.clear()
    await world.skip(60)
    assert texts(world) == ["Started.", "At D.", "Green."]


@pytest.mark.parametrize("order", ["edit first", "receipt first"])
async def test_edit_that_shares_a_commit_with_the_receipt_is_still_shown(world, order):
    await world.start()
    await world.say("checkin list")

    def post_edit_and_record(here):
        message = here.notice("Before.")
        here.tx.flush()
        [(_, sent)] = here.tx.outbox.next_in([here.id])
        steps = [
            lambda: here.edit(message.number, text="After."),
            lambda: here.tx.outbox.record([Receipt(sent, [[ref, "old"]], finished=True)]),
        ]
        for step in steps if order == "edit first" else reversed(steps):
            step()

    ref = (await world.rows(Message, Message.kind != "person"))[-1].sent_parts[0][0]
    await world.write_in(post_edit_and_record)
    assert texts(world) == ["After."]
