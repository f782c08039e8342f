"""What is particular to Slack in hearing and posting."""

import asyncio
import time
from dataclasses import replace

import pytest

from bridges.slack import connection, intake, people, working
from bridges.slack.inbound import as_typed
from core.seams.bridge import (
    BadRequest,
    Gone,
    OutcomeUnknown,
    Place,
    Post,
    Reach,
    RetryAfter,
    Section,
)
from tests.support.bridge import Bot
from tests.support.chat import Fault, Room
from tests.support.clock import FakeClock
from tests.support.slack import BOT, CHANNEL, StandIn
from tests.support.waiting import until

TOP_LEVEL = Room(CHANNEL)


@pytest.fixture
async def chat(monkeypatch):
    monkeypatch.setattr(people, "LOOKUP_SECONDS", 30)  # a loaded machine is not a slow Slack
    monkeypatch.setattr(intake, "LOOKUP_SECONDS", 30)
    async with StandIn() as chat:
        chat.retries = False  # Slack's come a minute late
        yield chat
    assert chat.violations == []


@pytest.fixture
async def bot(chat):
    async with Bot(chat, clock=FakeClock()) as bot:
        yield bot


async def restart_after(bot, room, person, *texts):
    """Say these while the bot is down."""
    await until(lambda: bot.inbox.memory or not bot.inbox.events)
    await bot.stop()
    for text in texts:
        await bot.chat.say(room, person, text, mention=False)
    await bot.start_again()


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("a &amp;&amp; b &gt; c &amp;lt;", "a && b > c &lt;"),
        ("curl <https://a.example/?x=1&amp;y=2>", "curl https://a.example/?x=1&y=2"),
        ("python <http://setup.py|setup.py>", "python setup.py"),
        ("ssh <mailto:git@a.example|git@a.example>", "ssh git@a.example"),
        ("sleep <tel:1234567890|123-456-7890>", "sleep 123-456-7890"),
        ("<https://a.example/long/path|a.example/…/path>", "https://a.example/long/path"),
        ("see <https://a.example/7|the run>", "see the run (https://a.example/7)"),
        ("<@U1> <@U2|ben> <#C1|ops> <!here> <!subteam^S1|@sre>", "@Ada @ben #ops @here @sre"),
    ],
)
def test_text_is_restored_to_what_was_typed(stored, typed):
    assert as_typed(stored, {"U1": "Ada"}) == typed


async def test_a_mention_in_the_channel_starts_a_thread_under_it(chat, bot, ada):
    ben = chat.person("Ben")
    chat.write(TOP_LEVEL, ada, "talk among people")
    root = chat.write(TOP_LEVEL, ada, f"<@{BOT.id}>: tell <@{ben.id}> when it is done")
    said = await bot.inbox.event()
    assert (said.text, said.mentions_person) == ("tell @Ben when it is done", True)
    await bot.post(said.place, Post("Will do."))
    assert chat.shown()[0].room.thread == root["ts"]


async def test_a_direct_chat_is_one_conversation_whatever_its_threads(chat, bot, ada):
    direct = await chat.direct(ada)
    first = chat.write(direct, ada, "one")
    chat.write(replace(direct, thread=first["ts"]), ada, "two")
    one, two = await bot.inbox.event(1), await bot.inbox.event(2)
    assert (two.place, two.reach) == (one.place, Reach.ADDRESSED)


async def test_messages_sent_at_once_stay_in_order_behind_a_look_up(chat, bot, room, ada):
    await chat.say(room, ada, "first")
    bot.inbox.strangers.add((eve := chat.person("Eve")).id)
    await chat.say(room, eve, "second")
    await bot.inbox.event(2)
    assert bot.inbox.texts == ["first", "second"]
    assert chat.calls["users.info"] == 1


async def test_a_profile_is_cached_refreshed_and_kept_through_a_failure(
    chat, bot, place, room, ada
):
    async def zone_heard():
        await bot.place_of(room, ada)
        return bot.inbox.events[-1].sender.zone

    chat.people[ada.id] = replace(ada, zone="Asia/Tokyo")
    assert await zone_heard() == "America/Los_Angeles"
    bot.clock.advance(people.FRESH_SECONDS)
    chat.refusals["users.info"].append("internal_error")
    assert await zone_heard() == "America/Los_Angeles"
    bot.clock.advance(60)
    assert await zone_heard() == "Asia/Tokyo"


async def test_a_voice_clip_is_marked_and_the_token_goes_to_slack_alone(chat, bot, ada):
    elsewhere = f"{bot.url}/clip"
    clip = {"mimetype": "audio/webm", "subtype": "slack_audio", "url_private": elsewhere}
    chat.write(await chat.direct(ada), ada, "", files=[clip])
    (upload,) = (await bot.inbox.event()).uploads
    assert upload.voice
    with pytest.raises(BadRequest, match="not stored in Slack"):
        await upload.fetch()


async def test_a_command_in_a_channel_opens_a_thread_once(chat, bot, room, ada):
    await chat.slash(room, ada, "run make")
    await chat.slash(room, ada, "run make")
    command, other = await bot.inbox.event(1), await bot.inbox.event(2)
    assert command.whole_channel
    assert command.place.address != other.place.address
    (part,) = bot.bridge.render(Post("Working on it"))
    chat.faults.append(Fault.LOST_REPLY)
    with pytest.raises(OutcomeUnknown):
        await bot.bridge.send(command.place, part, "key", None)
    opening = await bot.bridge.send(command.place, part, "key", time.time())
    opened = replace(command.place, address=opening.address)

    await bot.bridge.delete(opened, opening.ref)  # as happens to a progress message
    (reply,) = await bot.post(opened, Post("Done."))
    root, done = chat.shown()
    assert (root.text, done.room, reply.address) == ("Continued in the thread", root.room, None)
    assert (await bot.place_of(root.room, ada)).address == opened.address


async def test_a_command_in_a_direct_chat_belongs_to_it(chat, bot, ada):
    direct = await chat.direct(ada)
    known = await bot.place_of(direct, ada)
    await chat.slash(direct, ada, "list")
    command = await bot.inbox.event(2)
    assert (command.place, command.whole_channel) == (known, False)


async def test_a_command_where_the_bot_cannot_post_starts_nothing(chat, bot, room, ada):
    chat.member = False
    await chat.slash(room, ada, "run make")
    assert (await chat.expect(containing="/invite @checkback")).private
    assert bot.inbox.events == []
    with pytest.raises(BadRequest, match="/invite"):
        await bot.bridge.locate(CHANNEL)


async def test_an_answer_too_long_for_its_response_url_arrives_whole(chat, bot, room, ada):
    bot.inbox.answer = "\n\n".join(f"item{n} " + "word " * 500 for n in range(7))
    await chat.slash(room, ada, "list")
    await chat.expect(containing="item6")
    assert [(post.text[:5], post.private) for post in chat.posts] == [
        (f"item{n}", True) for n in range(7)
    ]


async def test_an_answer_to_a_message_is_private_but_lasts_in_a_direct_chat(chat, bot, room, ada):
    bot.inbox.answer = "Your code is ABC"
    for each, private in [(room, True), (await chat.direct(ada), False)]:
        await chat.say(each, ada, "hello")
        assert (await chat.expect(each, "ABC")).private is private


@pytest.mark.parametrize("direct", [False, True])
async def test_missed_messages_are_in_before_the_bridge_is_ready(chat, bot, direct, room, ada):
    room = await chat.direct(ada) if direct else room
    await bot.place_of(room, ada)
    missed = [f"message {n}" for n in range(20)]
    await restart_after(bot, room, ada, *missed)
    assert bot.inbox.texts == ["hello", *missed]


async def test_what_came_before_the_first_mention_is_not_replayed(chat, bot, room, ada):
    await chat.say(room, ada, "run rm -r old", mention=False)
    await bot.inbox.event()
    await bot.place_of(room, ada)
    await restart_after(bot, room, ada, "stop checking")
    assert [event.text for event in bot.inbox.deliveries].count("run rm -r old") == 1
    assert bot.inbox.texts[-1] == "stop checking"


async def test_a_thread_that_the_bot_opened_is_caught_up_on(chat, bot, ada):
    fresh = await bot.bridge.locate(CHANNEL)
    (sent,) = await bot.post(fresh, Post("Started."))
    (reply,) = await bot.post(opened := replace(fresh, address=sent.address), Post("Halfway."))
    bot.inbox.live = [fresh, opened]
    await restart_after(bot, chat.shown()[0].room, ada, "stop checking")
    assert (bot.inbox.texts, reply.address) == (["stop checking"], None)


async def test_a_place_that_could_not_be_read_is_read_later(chat, bot, place, room, ada):
    chat.refusals["conversations.replies"].extend(["internal_error"] * 2)
    await restart_after(bot, room, ada, "missed")
    for text in ("one", "two"):
        await chat.say(room, ada, text, mention=False)
        await until(lambda text=text: text in bot.inbox.texts)
    assert bot.inbox.texts == ["hello", "one", "missed", "two"]


async def test_catching_up_is_bounded(chat, bot, room, ada):
    rooms = [await chat.thread() for _ in range(intake.MAX_PLACES + 5)]
    bot.inbox.live = [Place(f"{CHANNEL}/{each.thread}", CHANNEL) for each in rooms]
    await restart_after(bot, room, ada)
    assert chat.calls["conversations.replies"] == intake.MAX_PLACES


async def test_a_socket_that_is_open_but_dead_is_replaced(chat, monkeypatch, room, ada):
    monkeypatch.setattr(connection, "HEARTBEAT_SECONDS", 0.2)
    chat.retries = True
    async with Bot(chat) as bot:
        monkeypatch.undo()
        chat.link.go_silent()
        await chat.say(room, ada, "still there?")
        assert (await bot.inbox.event()).text == "still there?"
        assert bot.inbox.troubles[0] == "the connection to Slack was lost"


async def test_a_socket_that_slack_retires_is_replaced_without_a_gap(chat, bot, room, ada):
    bot.clock.advance(3600)
    await chat.link.refresh()
    await bot.place_of(room, ada)
    assert (bot.inbox.troubles, chat.link.opened) == ([], 2)


async def test_a_refused_token_or_socket_is_named_to_the_operator(chat):
    chat.refusals["auth.test"].append("token_revoked")
    chat.link.enabled = False
    async with Bot(chat, listening=False) as bot:
        await bot.listen(until_ready=False)
        await until(lambda: len(bot.inbox.troubles) > 1)
    assert bot.inbox.troubles[:2] == [
        "Slack refused SLACK_BOT_TOKEN (token_revoked)",
        "Slack closed the socket (link_disabled); is Socket Mode on?",
    ]


async def test_losses_are_reported_and_every_event_is_acknowledged(chat, bot, place, room):
    chat.retries = True
    chat.delete_root(room)
    await asyncio.gather(
        chat.publish({"type": "channel_left", "channel": CHANNEL}),
        chat.publish({"type": "emoji_changed"}),
    )
    assert list(dict.fromkeys(bot.inbox.closures)) == [
        ("the thread was deleted", "", place.address),
        ("the app was removed from the channel", CHANNEL, ""),
    ]


@pytest.mark.parametrize("mishap", [None, "lost reply", "failed removal"])
async def test_a_deleted_root_leaves_no_post_in_the_channel(chat, bot, place, mishap, room):
    chat.delete_root(room)
    (part,) = bot.bridge.render(Post("The build is green."))
    if mishap == "lost reply":
        chat.faults.append(Fault.LOST_REPLY)
    if mishap == "failed removal":
        chat.refusals["chat.delete"].append("ratelimited")
    if mishap:
        with pytest.raises(OutcomeUnknown):
            await bot.bridge.send(place, part, "key", None)
    with pytest.raises(Gone, match="thread was deleted"):
        await bot.bridge.send(place, part, "key", time.time() if mishap else None)
    assert [post.deleted for post in chat.posts] == [True]


async def test_a_lost_post_is_found_beyond_the_first_page(chat, bot, place, room, ada):
    for _ in range(20):
        chat.write(room, ada, "chatter")
    (part,) = bot.bridge.render(Post("The build is green."))
    first = await bot.bridge.send(place, part, "key", None)
    assert await bot.bridge.send(place, part, "key", time.time()) == first


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("is_archived", Gone),
        ("token_revoked", RetryAfter),
        ("internal_error", OutcomeUnknown),
        ("invalid_blocks", BadRequest),
    ],
)
async def test_slacks_refusals_are_translated(chat, bot, place, code, kind):
    chat.refusals["chat.postMessage"].append(code)
    with pytest.raises(kind, match=code):
        await bot.post(place, Post("Hello"))


@pytest.mark.parametrize("answered", [True, False])
async def test_a_message_is_marked_while_it_is_worked_on(chat, bot, place, answered):
    for _ in range(3):
        await bot.bridge.show_working(place)
    await until(lambda: chat.reactions and bot.clock.next_alarm())
    if answered:
        await bot.post(place, Post("Done."))
    else:
        bot.clock.advance(working.LAPSE_SECONDS)
    await until(lambda: not chat.reactions)
    assert chat.calls["reactions.add"] == 1


async def test_text_shows_as_written_with_times_in_the_readers_zone(chat, bot, place):
    text = "2 \\*3\\* **bo**ld `` a`b `` at [14:32 UTC](time:1798209120)\n\n````\n```\n````"
    footer = "\\*not bold\\* snake_case_name · [Fri 1 Jan 09:00 UTC](time:1798794000)"
    await bot.post(place, Post(text, (Section("Details", "More"),), footer))
    (post,) = chat.shown()
    assert post.text.splitlines() == [
        "2 *3* bold a`b at 14:32 UTC",
        "```",
        "Details",
        "More",
        "*not bold* snake_case_name · Fri 1 Jan 09:00 UTC",
    ]
    body, details, small_print = post.raw["blocks"]
    assert body["elements"][0]["elements"][-1]["timestamp"] == 1798209120
    assert details["default_collapsed"]
    assert "<!date^1798794000^{date_short_pretty} {time}|" in small_print["elements"][0]["text"]
    assert "<!date^1798209120^{time}|14:32 UTC>" in post.raw["text"]


async def test_ten_calls_go_at_once_and_then_one_a_second(bot, place):
    assert all(window.calls >= 10 for window in bot.bridge.windows(place))
    rates = [window.calls / window.seconds for window in bot.bridge.windows(place)]
    assert min(rates) == 1
