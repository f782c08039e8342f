"""What people write, run and press on Slack, as the engine gets it."""

import time
from dataclasses import replace

import pytest

from bridges.slack import directory
from bridges.slack.text import as_typed
from core.ports.bridge import (
    BadRequest,
    Button,
    OutcomeUnknown,
    Post,
    Reach,
)
from tests.support.bridge import Bot
from tests.support.chat import Fault, File, Person, Room
from tests.support.slack import BOT, CHANNEL

TOP_LEVEL = Room(CHANNEL)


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


async def test_people_bots_and_groups_that_are_mentioned_are_told_apart(chat, bot, ada):
    ben, robot = chat.person("Ben Ng"), chat.person("CI", is_bot=True)
    named = f"<@{ben.id}> <@{robot.id}> <!here> <!subteam^S1|@oncall>"
    chat.write(TOP_LEVEL, ada, f"<@{BOT.id}> remind {named}")
    said = await bot.inbox.event()
    assert said.text == "remind @Ben Ng @CI @here @oncall"
    found = [(each.typed, each.person and each.person.id) for each in said.mentioned]
    assert found == [("@Ben Ng", ben.id), ("@CI", None), ("@here", None), ("@oncall", None)]
    assert not said.mentioned[0].person.external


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
    await chat.say(room, eve, "second", mention=False)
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
    bot.clock.advance(directory.FRESH_SECONDS)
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


async def test_a_file_in_a_shared_channel_is_looked_up(chat, bot, room, ada):
    chat.connect = True
    await chat.say(room, ada, "read this", False, File("a.log", "text/plain", b"line"))
    (upload,) = (await bot.inbox.event()).uploads
    assert (upload.name, upload.media_type, await upload.fetch()) == (
        "a.log",
        "text/plain",
        b"line",
    )
    chat.refusals["files.info"].append("access_denied")
    await chat.say(room, ada, "and this", False, File("b.log", "text/plain", b"line"))
    said = await bot.inbox.event(2)
    assert said.text == "and this"
    with pytest.raises(BadRequest, match="access_denied"):
        await said.uploads[0].fetch()


async def test_a_post_with_a_persons_token_counts_and_slacks_own_do_not(chat, bot, ada):
    direct = await chat.direct(ada)
    for system_user in ("USLACK", "USLACKBOT"):
        chat.write(direct, Person(system_user, "Slack"), "a notice")
    chat.write(direct, chat.person("CI", is_bot=True), "a bot's words")
    chat.write(direct, ada, "from my script", bot_id="B7", app_id="A7")
    assert (await bot.inbox.event()).sender.id == ada.id
    assert (bot.inbox.texts, chat.posts) == (["from my script"], [])


@pytest.mark.parametrize("file", [None, File("a.log", "text/plain", b"line")])
async def test_a_person_of_another_organisation_is_external_whatever_they_do(
    chat, bot, room, place, file
):
    chat.connect, eve = True, chat.person("Eve")
    chat.profiles[eve.id] = {"team_id": "T2"}
    await bot.post(place, Post("Go?", buttons=(Button("Yes", "yes"),)))
    await chat.say(room, eve, "run it", file=file)
    await chat.press(chat.posts[0], "Yes", eve)
    await chat.shortcut(room, eve, chat.write(TOP_LEVEL, eve, "an alert"))
    await bot.inbox.event(4)
    assert [event.sender.external for event in bot.inbox.events] == [False, True, True, True]


async def test_a_person_whom_slack_places_nowhere_is_external(chat, bot, room, ada):
    chat.refusals["users.info"].append("internal_error")
    await chat.say(room, ada, "run it", file=File("a.log", "text/plain", b"line"))
    assert (await bot.inbox.event()).sender.external


async def test_another_workspace_of_the_same_grid_is_no_outsider(chat, room, ada):
    chat.enterprise = "E1"
    chat.profiles[ada.id] = {"team_id": "T2", "enterprise_user": {"enterprise_id": "E1"}}
    async with Bot(chat) as bot:
        await chat.say(room, ada, "hello")
        assert not (await bot.inbox.event()).sender.external


async def test_each_thread_moves_with_a_channel_that_gets_a_new_id(chat, bot, room, ada, place):
    other = await bot.place_of(await chat.thread(), ada)
    await bot.place_of(await chat.direct(ada), ada)
    await chat.publish(
        {"type": "channel_id_changed", "old_channel_id": CHANNEL, "new_channel_id": "C9"}
    )
    assert [(old, to.address, to.channel) for old, to in bot.inbox.moves] == [
        (each.address, each.address.replace(CHANNEL, "C9"), "C9") for each in (place, other)
    ]
    assert bot.inbox.memory[f"seen:C9/{room.thread}"] == bot.inbox.memory[f"seen:{place.address}"]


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
